"""`whybox explain`: prints explanations, for people or for scripts."""

import argparse
import atexit
import gc
import json
import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import pandas as pd

from ...datasets.scenario import Scenario
from ...explainers.errors import InputError, ModelError
from ...explainers.many import METHODS, explain_many
from ...explainers.result import plain
from ..spreadsheet import as_text
from . import inputs

#: The options of each method, beside the seed: the flag, and the argument that it fills.
OPTIONS = {
    "anchor": {"--threshold": "threshold", "--budget": "budget"},
    "lime": {"--samples": "samples", "--sampler": "sampler", "--class": "target"},
    "shap": {"--budget": "budget", "--class": "target"},
}


def run(words: Sequence[str]) -> None:
    parser = _parser()
    arguments = parser.parse_args(words)
    flags = {flag for each in OPTIONS.values() for flag in each}
    given = {flag: value for flag in sorted(flags) if (value := vars(arguments)[flag[2:]]) is not None}
    if foreign := [flag for flag in given if flag not in OPTIONS[arguments.method]]:
        parser.error(f"--method {arguments.method} takes no {foreign[0]}")
    # Much of a short run would go on searching imported modules for garbage, as they load and at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    scenario = inputs.load(arguments)
    options = {OPTIONS[arguments.method][flag]: value for flag, value in given.items()}
    if "target" in options:
        options["target"] = _class_named(options["target"], scenario)
    (_one if arguments.rows is None else _many)(scenario, arguments, {**options, "seed": arguments.seed})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="whybox explain",
        usage="whybox explain TABLE --target COLUMN [--model FILE] --row N [--method M] [--json] [options]",
        description="Print why the model predicts what it does for a row. Notes and errors go to stderr.",
    )
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--row", type=int, metavar="N", help="the row to explain; the first is 0")
    which.add_argument("--rows", metavar="ROWS", help="several, as CSV with a line each: 0-199, 3,5 or all")
    parser.add_argument("--method", choices=METHODS, default="shap", help="(default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="processes for --rows; -1 for all")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="(default: %(default)s)")
    method = parser.add_argument_group("the method")
    classes = method.add_mutually_exclusive_group()
    classes.add_argument(
        "--class",
        metavar="LABEL",
        help="lime, shap: the class (default: for --row, the predicted one; for --rows, the second of two, "
        "or else the one predicted most often)",
    )
    classes.add_argument("--own-class", action="store_true", help="explain each of --rows' predicted class")
    method.add_argument("--threshold", type=float, metavar="P", help="anchor: the precision to reach")
    method.add_argument("--budget", type=int, metavar="N", help="anchor, shap: most rows for the model")
    method.add_argument("--samples", type=int, metavar="N", help="lime: the size of the neighbourhood")
    method.add_argument("--sampler", choices=["gaussian", "quartile"], help="lime: how it is drawn")
    inputs.add_arguments(parser)
    return parser


def _one(scenario: Scenario, arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    row = _rows(scenario, [range(arguments.row, arguments.row + 1)])
    with redirect_stdout(sys.stderr):
        result = METHODS[arguments.method](scenario.box, row, **options)
    print(json.dumps({"row": arguments.row, **result.to_dict()}, indent=2) if arguments.json else result)


def _many(scenario: Scenario, arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    if not arguments.jobs:
        raise InputError("--jobs must be at least 1, or -1 for every core.")
    rows = _rows(scenario, _spans(arguments.rows, len(scenario.codes)))
    options = {**options, "own_class": arguments.own_class, "progress": sys.stderr.isatty()}
    with redirect_stdout(sys.stderr):
        lines = explain_many(scenario.box, rows, arguments.method, arguments.jobs, **options)
    lines = lines.rename_axis("row").reset_index()
    if arguments.json:
        print(json.dumps(plain(lines.to_dict("records")), indent=2))
    else:
        lines.map(as_text).to_csv(sys.stdout, index=False, lineterminator="\n")
    if len(failed := lines[lines["error"] != ""]):
        row, cause = failed.iloc[0][["row", "error"]]
        raise ModelError(f"{len(failed):,} of {len(lines):,} rows failed, first row {row}: {cause}")


def _spans(text: str, count: int) -> list[range]:
    if text == "all":
        return [range(count)]
    spans = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})(?:-(\d{1,18}))?\s*", part)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise InputError(
                f"--rows takes numbers and rising ranges, such as 0-199,250, or all; not {part!r}."
            )
        spans.append(span)
    return spans


def _rows(scenario: Scenario, spans: list[range]) -> pd.DataFrame:
    table = scenario.dataset.table
    for row in (end for span in spans for end in (span[0], span[-1])):
        if not 0 <= row < len(table):
            raise InputError(f"There is no row {row}: the table's rows are 0 to {len(table) - 1}.")
    return table.iloc[[row for span in spans for row in span]]


def _class_named(text: str, scenario: Scenario) -> Any:
    """By its name, or by the model's own label for it."""
    output = scenario.box.output
    classes = {str(label).strip(): label for label in (*output.labels, *output.classes)}
    return output.classes[output.position(classes.get(text.strip(), text))]
