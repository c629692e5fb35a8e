"""The arguments that name a table and a model, and the scenario that they make."""

import argparse
import csv
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd

from ...datasets.models import MODELS, model_title
from ...datasets.reading.columns import COLUMN_TYPES, guess_target, is_padded_number
from ...datasets.reading.fitted import fitted_scenario
from ...datasets.reading.model_files import FORMATS, load_model
from ...datasets.reading.options import ReadOptions
from ...datasets.reading.own import DEFAULT_MODEL, Plan, corrected, prepare, trained_scenario
from ...datasets.reading.table import read_file
from ...datasets.reading.wording import counted, shown
from ...datasets.scenario import Scenario
from ...explainers.errors import InputError, require_columns


def add_arguments(parser: argparse.ArgumentParser, optional: bool = False) -> list[argparse.Action]:
    """Returns the options, which mean nothing without the table."""
    parser.add_argument(
        "table", metavar="TABLE", nargs="?" if optional else None, help="a CSV, TSV, Excel or Parquet file"
    )
    model = parser.add_argument_group("the model")
    source = model.add_mutually_exclusive_group()
    reading = parser.add_argument_group("reading the table", "Each is worked out unless it is given.")
    order = reading.add_mutually_exclusive_group()
    return [
        model.add_argument("--target", metavar="COLUMN", help="the column to predict; optional with --model"),
        source.add_argument(
            "--model",
            metavar="FILE",
            help=f"your fitted model: {FORMATS}. Loading a pickle runs code from it, and so can a joblib or "
            "torch file: use only files that you trust",
        ),
        source.add_argument(
            "--train", choices=MODELS, metavar="KIND", help=f"what to train instead: {_kinds()}"
        ),
        model.add_argument("--task", choices=["classification", "regression"], help="(default: guessed)"),
        model.add_argument("--features", type=_list, metavar="A,B,...", help="the only columns to use"),
        model.add_argument(
            "--class-names", type=_list, metavar="A,B,...", help="names for the classes of --model, in order"
        ),
        model.add_argument(
            "--output",
            type=_output,
            metavar="WHICH",
            help="the target to explain, where --model predicts several: its position from 0, or its name",
        ),
        model.add_argument(
            "--thread-safe", action="store_true", help="let views call --model at once (default: in turn)"
        ),
        model.add_argument(
            "--trust", action="append", default=[], metavar="TYPE", help="a type that a skops file may hold"
        ),
        reading.add_argument(
            "--type",
            type=_correction,
            action="append",
            default=[],
            metavar="COLUMN=TYPE",
            help=f"correct a column's type: {', '.join(COLUMN_TYPES)}",
        ),
        reading.add_argument("--separator", metavar="CHAR", help="what separates cells; 'tab' for a tab"),
        reading.add_argument("--decimal", choices=[".", ","], metavar="CHAR", help="the decimal mark"),
        reading.add_argument("--encoding", metavar="NAME", help="such as cp1251 or shift_jis"),
        reading.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook"),
        reading.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether there is one"),
        order.add_argument("--day-first", action="store_const", const=True, help="01/02/2024 is in February"),
        order.add_argument(
            "--month-first", action="store_const", const=False, dest="day_first", help="it is in January"
        ),
    ]


def flag_for(option: str, value: object) -> str:
    """How a value of a `ReadOptions` field is typed."""
    if option == "day_first":
        return "--day-first" if value else "--month-first"
    return f"--{option} {value!r}"


def load(arguments: argparse.Namespace) -> Scenario:
    """Says on stderr all that it does to the table."""
    if arguments.class_names and not arguments.model:
        raise InputError(
            "--class-names goes with --model. A trained model takes its classes from the target."
        )
    if arguments.output is not None and not arguments.model:
        raise InputError("--output goes with --model: it picks one of its targets, and names no file.")
    options = ReadOptions(
        separator="\t" if arguments.separator in ("tab", r"\t") else arguments.separator,
        decimal=arguments.decimal,
        encoding=arguments.encoding,
        header=arguments.header,
        sheet=arguments.sheet,
        day_first=arguments.day_first,
        dates=not arguments.model,
    )
    title = Path(arguments.table).name
    # Model libraries print as they load, and stdout is for results.
    with redirect_stdout(sys.stderr):
        reading = read_file(arguments.table, options)
        rows, columns = reading.table.shape
        _say(f"{title}: {counted(rows, 'row')}, {counted(columns, 'column')}.", *reading.notes)
        scenario = (_fitted if arguments.model else _trained)(reading.table, title, arguments)
    _say(scenario.note)
    return scenario


def _trained(table: pd.DataFrame, title: str, arguments: argparse.Namespace) -> Scenario:
    if arguments.target is None:
        raise InputError(
            f"Name the column to predict, as in --target {shown(guess_target(table))}, or give a --model."
        )
    plan = Plan(arguments.target, arguments.features, arguments.task, dict(arguments.type))
    prepared = prepare(table, plan, title=title)
    _say(*prepared.notes)
    scenario = trained_scenario(prepared.dataset, arguments.train)
    if scenario.score is not None:
        kind = model_title(scenario.model_key, scenario.dataset.task)
        held_out = counted(int(scenario.dataset.held_out.sum()), "held-out row")
        _say(f"{kind}: {scenario.score_name} {scenario.score:.3f} on {held_out}.")
    return scenario


def _fitted(table: pd.DataFrame, title: str, arguments: argparse.Namespace) -> Scenario:
    model = load_model(arguments.model, arguments.trust)
    notes: list[str] = []
    types = dict(arguments.type)
    for name, values in table.items():
        if name not in (*types, arguments.target) and is_padded_number(values):
            types[name] = "number"
            notes.append(f"The model gets {shown(name)} as numbers, as pandas reads it. --type changes that.")
    table = corrected(table, types, notes)
    _say(*notes)
    if arguments.features:
        require_columns(list(table.columns), arguments.features, "--features names")
        target = [arguments.target] if arguments.target in table.columns else []
        table = table[list(dict.fromkeys([*arguments.features, *target]))]
    options = {name: vars(arguments)[name] for name in ("task", "class_names", "output", "thread_safe")}
    return fitted_scenario(model, table, arguments.target, title=title, **options)


def _say(*notes: str) -> None:
    for note in filter(None, notes):
        print(note, file=sys.stderr)


def _kinds() -> str:
    return ", ".join(kind + " (default)" * (kind == DEFAULT_MODEL) for kind in MODELS)


def _list(text: str) -> list[str]:
    """A line of CSV, so that a name with a comma can be quoted."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]


def _output(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _correction(text: str) -> tuple[str, Any]:
    column, _, kind = text.rpartition("=")
    if not column or kind not in COLUMN_TYPES:
        raise argparse.ArgumentTypeError(f"write COLUMN=TYPE, with one of {', '.join(COLUMN_TYPES)}")
    return column, kind
