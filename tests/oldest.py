"""Prints the requirements of `make test-oldest`: each dependency at its floor, and what its tests import."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
TOOLS = re.compile("hypothesis|ipykernel|lightgbm|openpyxl|playwright|polars|pytest|skops|xgboost")

for requirement in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
    print(requirement.replace(">=", "==", 1))
print(*filter(TOOLS.match, (ROOT / "requirements-dev.txt").read_text().splitlines()), sep="\n")
