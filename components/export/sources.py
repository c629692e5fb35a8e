"""The opening of a script: the dataset, model and point on screen, as `chosen`, `box`, `data` and `row`."""

from dataclasses import asdict

import numpy as np

from ...datasets.reading.fitted import OWN_MODEL, fitted_scenario
from ...datasets.reading.own import Plan, prepare, trained_scenario
from ...datasets.reading.table import read_table
from ...datasets.scenario import Scenario, scenario
from ..own.offers import OWN
from ..own.painting import PAINT, PAINTED, painted_scenario
from ..own.recipe import UPLOAD_PREFIX, Recipe
from ..query import Query
from ..subject import Subject, read_choice, read_offers, read_subject
from .record import Numbers
from .script import Code, Script, literal

SUPPLY_MODEL = (
    "# Your model and data are not in this file. Set `model` and `examples` before these lines, as you gave",
    "# them to whybox.show, and pass on any options that you gave it, such as task= or class_names=.",
)


def open_scenario(numbers: Numbers, query: Query) -> Subject:
    subject, script, (dataset, model) = read_subject(query), numbers.script, read_choice(query)
    offer = read_offers(query)[dataset]
    numbers.about |= {"dataset": offer.title, "model": offer.models[model], "seed": subject.seed}
    if dataset == OWN and model == OWN_MODEL:
        _fitted(script, subject.scenario)
    elif dataset == OWN:
        _started_on(script, subject.scenario)
    elif dataset.startswith(UPLOAD_PREFIX):
        _uploaded(script, query, dataset.removeprefix(UPLOAD_PREFIX), model)
    elif dataset == PAINTED:
        script.assign("chosen", painted_scenario, query.read(PAINT, ""), model)
    else:
        script.assign("chosen", scenario, dataset, model)
    script.add("box, data = chosen.box, chosen.dataset.table", "")
    return subject


def open_point(numbers: Numbers, query: Query) -> Subject:
    subject = open_scenario(numbers, query)
    schema, script = subject.box.schema, numbers.script
    numbers.about |= {"row": subject.row, "moved": bool(subject.edits), "prediction": subject.target.value}
    if subject.box.classes:
        numbers.about["predicted class"] = subject.target.label
    numbers.point = schema.values(subject.point)
    script.add(f"row = data.iloc[[{subject.row}]].copy()")
    # By the table's columns, of which a one-hot feature has several.
    original = schema.to_frame(subject.scenario.codes[[subject.row]])
    for column, values in subject.frame.items():
        if not values.equals(original[column]):
            script.add(
                f"row[{literal(column)}] = {literal(np.nan if values.isna().all() else values.iloc[0])}"
            )
    script.add("")
    return subject


def _fitted(script: Script, chosen: Scenario) -> None:
    script.add(
        *SUPPLY_MODEL,
        "# From files: whybox.read_table, and whybox.datasets.reading.model_files.load_model.",
    )
    labels = chosen.dataset.labels
    if labels is not None:
        script.add("# `labels` are the true values, or the name of their column in `examples`.")
    script.assign(
        "chosen", fitted_scenario, Code("model"), Code("examples"), *[Code("labels")] * (labels is not None)
    )


def _started_on(script: Script, chosen: Scenario) -> None:
    dataset = chosen.dataset
    assert dataset.labels is not None
    script.add(
        "# If you gave whybox options for reading, such as --separator, add them to read_table (separator=).",
        "# Add --features and --type to Plan (features=, types=).",
    )
    plan = script.call(Plan, dataset.labels.name, task=dataset.task)
    _train(script, dataset.title, {}, plan, chosen.model_key)


def _uploaded(script: Script, query: Query, recipe_id: str, model: str) -> None:
    upload = next(each for each in query.visitor.uploads if recipe_id in each.recipes())
    recipe = Recipe.of(upload, upload.recipes()[recipe_id])
    plan = script.call(Plan, recipe.target, recipe.features, recipe.task, types=dict(recipe.types))
    _train(script, upload.name, asdict(upload.settled(recipe.reading)), plan, model)


def _train(script: Script, file_name: str, reading: dict[str, object], plan: Code, model: str) -> None:
    script.add("# Your table is not in this file. Give its path here, or run this in its folder.")
    script.assign("table", read_table, file_name, **reading)
    script.assign("prepared", prepare, Code("table"), plan)
    script.assign("chosen", trained_scenario, Code("prepared.dataset"), model)
