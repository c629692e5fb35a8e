"""The datasets that one visitor can choose: their own first, then the built-in ones."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from ...datasets.catalog import DATASETS
from ...datasets.models import MODELS, model_title
from ...datasets.reading.own import DEFAULT_MODEL, trained_scenario
from ...datasets.scenario import Scenario, scenario
from ...explainers.models import Task
from ..query import Query
from .painting import PAINT, PAINTED, can_train, painted_scenario
from .recipe import UPLOAD_PREFIX, Recipe

OWN = "own"
GROUP = "Your data"
#: Smooth boundaries show best what a painting taught.
PAINTING_MODEL = "svm"


@dataclass(frozen=True)
class Offer:
    title: str
    group: str
    about: str
    #: Titles by key, the default first.
    models: dict[str, str]
    #: Given a model's key; trains it if need be.
    open: Callable[[str], Scenario]


def offers(query: Query, asked: str = "") -> dict[str, Offer]:
    """By key. Each upload is offered as it was last trained, and also as `asked` names it."""
    found = dict(_uploads(query, asked))
    if own := query.visitor.own:
        found = {OWN: _own(own), **found}
    if can_train(painting := query.read(PAINT, "")):
        models, about = model_titles(PAINTING_MODEL, "classification"), "The points painted under Your data."
        found[PAINTED] = Offer("Your painting", GROUP, about, models, partial(painted_scenario, painting))
    for key, entry in DATASETS.items():
        models = _titles(entry.models, entry.task)
        found[key] = Offer(entry.title, entry.group, entry.about, models, partial(scenario, key))
    return found


def model_titles(first: str, task: Task) -> dict[str, str]:
    return _titles([first, *MODELS], task)


def _titles(keys: Iterable[str], task: Task) -> dict[str, str]:
    return {key: model_title(key, task) for key in keys}


def _uploads(query: Query, asked: str) -> Iterator[tuple[str, Offer]]:
    for upload in query.visitor.uploads:
        for age, (recipe_id, record) in enumerate(upload.recipes().items()):
            if age == 0 or UPLOAD_PREFIX + recipe_id == asked:
                recipe = Recipe.of(upload, record)
                about = f"Predicts {recipe.target} from {len(recipe.features):,} columns of {upload.name}."
                title = upload.name + " (earlier choices)" * (age > 0)
                models = model_titles(record.get("link", {}).get("model", DEFAULT_MODEL), recipe.task)
                yield UPLOAD_PREFIX + recipe_id, Offer(title, GROUP, about, models, recipe.scenario)


def _own(own: Scenario) -> Offer:
    rows, columns = own.codes.shape
    about = f"The table that whybox was started on: {rows:,} rows of {columns:,} features."
    if own.model_key in MODELS:
        models = model_titles(own.model_key, own.dataset.task)
    else:
        models = {own.model_key: f"Yours: {own.box.name}"}
    return Offer(own.dataset.title, GROUP, about, models, partial(_with_model, own))


def _with_model(own: Scenario, model_key: str) -> Scenario:
    return own if model_key == own.model_key else _retrained(own, model_key)


@lru_cache(maxsize=4)
def _retrained(own: Scenario, model_key: str) -> Scenario:
    return trained_scenario(own.dataset, model_key)
