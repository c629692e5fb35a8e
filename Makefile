PYTHON ?= python3
BIN := .venv/bin

# Packages are compiled as they are first imported, which takes less than compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint types debian-chromium

run: .venv/.app
	$(BIN)/python app.py $(ARGS)

# Two test processes with one maths thread each: more threads only spin.
test:
	$(MAKE) -j2 debian-chromium lint types
	@command -v chromium >/dev/null || $(BIN)/playwright install chromium
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy follows imports across modules only when it sees the checkout under the package's name.
types: .venv/.dev
	mkdir -p .venv/typed && ln -sfn "$(CURDIR)" .venv/typed/whybox
	cd .venv/typed && ../bin/mypy --config-file whybox/pyproject.toml -p whybox

# A Chromium on PATH is used as it is. Otherwise root takes Debian's, and anyone else Playwright's.
debian-chromium:
	@command -v chromium >/dev/null || [ "$$(id -u)" != 0 ] || [ ! -f /etc/debian_version ] \
	|| { apt-get update -qq && apt-get install -y -qq chromium; }

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q --no-compile -r requirements.txt
	touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(BIN)/pip install -q --no-compile -r requirements-dev.txt
	touch $@
