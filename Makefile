# Not every library has a build for the newest Python, so .python-version is preferred.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
# pyenv hides a version that is not selected.
OLDEST_PYTHON ?= PYENV_VERSION=3.12 python3.12
BIN := .venv/bin
OLDEST := .venv/oldest
OLDEST_TESTS := tests/explainers tests/datasets tests/components/test_every_page.py
# One maths thread for each test process: more only spin.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# Packages are compiled as they are first imported, which takes less than compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-newest test-oldest lint types debian-browsers

run: .venv/.app
	@echo "Starting whybox. The first start is the slowest."
	$(BIN)/python app.py $(ARGS)

# The browser tests leave part of a core idle, so the other checks run beside them.
test:
	$(MAKE) -j3 debian-browsers .venv/.dev $(OLDEST)/.done
	@command -v chromium >/dev/null || $(BIN)/playwright install chromium
	$(MAKE) -j2 test-newest lint types test-oldest

test-newest: .venv/.dev
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist loadfile

# The oldest version of Python and of every dependency, and no torch.
test-oldest: $(OLDEST)/.done
	$(ONE_THREAD) $(OLDEST)/bin/pytest -q -p no:cacheprovider $(OLDEST_TESTS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy follows imports across modules only when it sees the checkout under the package's name.
types: .venv/.dev
	mkdir -p .venv/typed && ln -sfn "$(CURDIR)" .venv/typed/whybox
	cd .venv/typed && ../bin/mypy --config-file whybox/pyproject.toml -p whybox

# A browser on PATH is used as it is. Otherwise root takes Debian's, and anyone else Playwright's Chromium.
debian-browsers:
	@absent=$$(for browser in chromium firefox-esr; do command -v $$browser >/dev/null || echo $$browser; done); \
	[ -z "$$absent" ] || [ "$$(id -u)" != 0 ] || ! grep -qsx ID=debian /etc/os-release \
	|| { apt-get update -qq && apt-get install -y -qq $$absent; }

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --disable-pip-version-check --no-compile -r requirements.txt
	touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(BIN)/pip install -q --no-compile -r requirements-dev.txt
	touch $@

# After .app, because both installs write whybox.egg-info.
$(OLDEST)/.done: pyproject.toml requirements-dev.txt tests/oldest.py | .venv/.app
	$(OLDEST_PYTHON) -m venv --clear $(OLDEST)
	$(PYTHON) tests/oldest.py > $(OLDEST)/requirements.txt
	$(OLDEST)/bin/pip install -q --no-compile -r $(OLDEST)/requirements.txt -e .
	touch $@
