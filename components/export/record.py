"""The numbers of one view, in the one shape from which every kind of file is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...explainers.result import Explanation, plain
from .script import Script


@dataclass(frozen=True)
class Finding:
    title: str
    #: All of it, for JSON.
    details: Any
    summary: Mapping[str, Any]
    #: A row for each feature, patch or the like, which the index names.
    table: pd.DataFrame | None = None
    words: str = ""


@dataclass
class Numbers:
    page: str
    address: str
    #: The dataset, model and point, in words.
    about: dict[str, Any] = field(default_factory=dict)
    point: Mapping[str, Any] = field(default_factory=dict)
    #: By the name of the script's variable that holds the same.
    findings: dict[str, Finding] = field(default_factory=dict)
    script: Script = field(default_factory=Script)

    def report(self, name: str, finding: Finding) -> None:
        """For what the script has just assigned to `name`."""
        self.findings[name] = finding
        self.script.add(f"print({name})", "")


def finding_of(title: str, result: Explanation, summary: str, words: str = "", **columns: str) -> Finding:
    """`summary` lists attributes of the result; `columns` name those that are Series."""
    facts = {"explains": str(result.target)} | {
        name: plain(getattr(result, name)) for name in [*summary.split(), "model_rows"]
    }
    table = pd.DataFrame({name: getattr(result, each) for name, each in columns.items()}) if columns else None
    return Finding(title, result.to_dict(), facts, table, words)
