"""Draws every dataset × model × page, with every search and sampler, and says what is wrong.

With each dataset's first model it also tries every other choice that the page offers, and both ends of every
slider. Wrong means an error, a panel with nothing to show, or a long wait with no sign of life.
"""

import argparse
import json
import time
import traceback
from itertools import pairwise, product
from urllib.parse import urlencode

from plotly.io.json import to_json_plotly
from threadpoolctl import threadpool_limits

from whybox.components.dashboard import create_app
from whybox.components.own.visitor import Visitor
from whybox.components.pages.registry import PAGES
from whybox.components.query import Query
from whybox.datasets.catalog import DATASETS
from whybox.explainers.progress import watching

PATHS = ["/", "/anchors", "/lime", "/shap", "/study"]
#: The piece that must fill an element of each class.
FILLED_BY = {"surface": "figure", "bars": "bars", "stat-number": "text"}
FOR_EVERY_MODEL = {"search", "sampler", "study"}
NOT_VARIED = {"dataset", "model", "explained"}
MOST_OPTIONS = 6


def components(node):
    if isinstance(node, list):
        for child in node:
            yield from components(child)
    elif isinstance(node, dict) and "props" in node:
        yield node["props"]
        yield from components(node["props"].get("children"))


def inspect(path, values, visitor=None):
    """The faults of one view, its components' props, and the longest time that it could not be cancelled."""
    page, signs = next(each for each in PAGES if each.path == path), [time.thread_time()]
    with watching(lambda done, doing: signs.append(time.thread_time())):
        pieces = page.render(Query(urlencode({"explained": 2, **values}), visitor or Visitor()))
    signs.append(time.thread_time())
    slots = {name[5:]: json.loads(body) for name, (_, body) in pieces.items() if name.startswith("slot:")}
    props = list(components([json.loads(to_json_plotly(page.layout())), *slots.values()]))
    faults = [str(each["children"]) for each in components(slots["problems"])]
    covered = {"stage"} if slots.get("stage-cover") else set()
    # The player rests on its last frame, which may fill what the view leaves to it.
    resting = json.loads(pieces["story:player"][1])["frames"][-1] if "story:player" in pieces else {}
    filled = {*pieces, *(f"{kind}:{name}" for kind in ("bars", "text") for name in resting.get(kind, ()))}
    for each in props:
        kinds = [FILLED_BY[name] for name in (each.get("className") or "").split() if name in FILLED_BY]
        if kinds and each["id"] not in covered and f"{kinds[0]}:{each['id']}" not in filled:
            faults.append(f"#{each['id']} is empty")
    results = next(each for each in props if each.get("id") == "results")
    faults += ["no results"] * (not slots.get("results", results.get("children")))
    return faults, props, max(later - earlier for earlier, later in pairwise(signs))


def other_choices(props):
    """(param, value) for each option that the view's controls offer and do not hold."""
    for each in props:
        control = each.get("id")
        if not isinstance(control, dict) or control["key"] or control["param"] in NOT_VARIED:
            continue
        options = [option["value"] for option in each.get("data", []) if "value" in option][:MOST_OPTIONS]
        ends = [each["min"], each["max"]] if "thumbLabel" in each else []
        yield from ((control["param"], value) for value in options + ends if value != each["value"])


def sweep(path, dataset, model, every_choice):
    """Yields (values, faults, longest silence) for the page as it opens, then for other choices."""
    waiting, seen = [{"dataset": dataset, "model": model}], set()
    while waiting:
        values = waiting.pop(0)
        try:
            faults, props, silence = inspect(path, values)
        except Exception:
            faults, props, silence = [traceback.format_exc(-3)], [], 0
        yield values, faults, silence
        offered = list(other_choices(props))
        known = {param for param, _ in seen}
        for param, value in offered:
            if param not in known and (every_choice or param in FOR_EVERY_MODEL):
                seen.add((param, value))
                waiting.append({**values, param: value})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", default=list(DATASETS))
    parser.add_argument("--paths", nargs="+", default=PATHS)
    parser.add_argument("--silence", type=float, default=3, help="seconds of work that count as a fault")
    given = parser.parse_args()
    create_app()
    views = wrong = 0
    for dataset, path in product(given.datasets, given.paths):
        for model in (models := DATASETS[dataset].models):
            for values, faults, silence in sweep(path, dataset, model, model == models[0]):
                faults += [f"silent for {silence:.1f} s"] * (silence > given.silence)
                views, wrong = views + 1, wrong + bool(faults)
                if faults:
                    print(f"{path}?{urlencode(values)}", *faults, flush=True)
    print(f"{wrong} of {views:,} views are wrong.")
    return bool(wrong)


if __name__ == "__main__":
    with threadpool_limits(1):
        raise SystemExit(main())
