"""How to search: the settings in the URL, their controls, and the search that they ask for."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast, get_args

from ....explainers.anchors import (
    DISTRIBUTIONS,
    Anchor,
    Distribution,
    DrawnPool,
    Pool,
    brute_force,
    default_distribution,
    find_anchor,
    sample_pool,
    sequential_greedy,
    wall_bandit,
)
from ....explainers.anchors.budget import DEFAULT_BUDGET, MIN_BUDGET
from ....explainers.anchors.pools import GRID_STEPS
from ....explainers.anchors.problem import Problem
from ....explainers.anchors.settings import Pick, Policy
from ... import controls
from ...choices import seed_control
from ...figures.anchor_words import percent
from ...query import Query, number_param, text_param, whole_param
from ...subject import Subject
from ...view import View
from .terms import explained

SEARCH = text_param("search", "dataset")
TAU = number_param("tau", 0.5, 1, "dataset")
SOURCE = text_param("drawn", "dataset")
BEAM = whole_param("beam", 1, 5)
DELTA = number_param("delta", 0.001, 0.5)
EPSILON = number_param("epsilon", 0.05, 0.5)
ARMS = text_param("arms", "dataset")
POLICY = text_param("policy")
FLOOR = number_param("floor", 0, 1, "dataset")
PICK = text_param("picks")
CUTS = whole_param("cuts", 2, 200, "dataset")
BAND = number_param("band", 0, 1e15, "dataset")
BUDGET = whole_param("search-budget", MIN_BUDGET, 2_000_000, "dataset")
DOTS = text_param("dots", "dataset")

SEARCHES = {
    "brute": "Brute force",
    "greedy": "Sequential greedy",
    "bandit": "Wall bandit",
    "beam": "KL-LUCB beam",
}
#: Where a preset opens on something other than the usual, by dataset.
PRESET_SEARCH = {"wiggly": "bandit"}
PRESET_TAU = {"sine": 0.8}
PRESET_BAND = {"diabetes": 50.0}
#: Brute force on a plane counts about (cuts / 2)⁴ boxes.
MOST_PLANE_CUTS = 60
#: At the paper's 100 samples a pull, a close race takes more rounds than anyone would watch.
TWO_ARM_BATCH = 200


@dataclass(frozen=True)
class Options:
    """Each search's own settings. Whatever changes only the display is left out, as this keys the caches."""

    tau: float
    #: As asked for. A box search cannot take "forced", and counts `pooled` instead.
    source: Distribution
    pooled: Distribution
    delta: float
    band: float | None
    budget: int
    beam: int
    epsilon: float
    batched: bool
    cuts: int
    pick: Pick | None
    policy: Policy
    floor: float

    def distribution(self, search: str) -> Distribution:
        return self.source if search == "beam" else self.pooled


def read_search(query: Query, subject: Subject) -> str:
    usual = "brute" if len(subject.point) == 1 else "beam"
    return query.read(SEARCH, PRESET_SEARCH.get(subject.scenario.dataset.key, usual), SEARCHES)


def read_options(query: Query, subject: Subject) -> Options:
    box, key, is_line = subject.box, subject.scenario.dataset.key, len(subject.point) == 1
    source = cast(Distribution, query.read(SOURCE, default_distribution(box), _sources(subject, "beam")))
    tau = query.read(TAU, PRESET_TAU.get(key, 0.95))
    arms = query.read(ARMS, "all" if source == "forced" else "two", ["two", "all"])
    return Options(
        tau=tau,
        source=source,
        pooled=default_distribution(box, pooled=True) if source == "forced" else source,
        delta=query.read(DELTA, 0.05),
        band=None if box.classes else query.read(BAND, cast(float, PRESET_BAND.get(key))),
        budget=query.read(BUDGET, max(DEFAULT_BUDGET, 2 * len(box.reference))),
        beam=query.read(BEAM, 2),
        epsilon=query.read(EPSILON, 0.15),
        batched=arms == "all",
        cuts=query.read(CUTS, 200 if is_line else 40, range(2, (200 if is_line else MOST_PLANE_CUTS) + 1)),
        pick=cast(Pick | None, query.read(PICK, "", get_args(Pick)) or None),
        policy=cast(Policy, query.read(POLICY, "ucb", get_args(Policy))),
        # At the classic 0.6 the whole plane often clears the floor, and wins.
        floor=query.read(FLOOR, tau),
    )


@lru_cache(maxsize=24)
def pool_of(subject: Subject, source: Distribution, band: float | None) -> DrawnPool:
    """Labelled once for every search, score and drag. A search charges it to its own budget."""
    chosen, enough = subject.scenario, 10**6 + len(subject.scenario.codes)
    if source != "rows":
        return sample_pool(subject.box, subject.frame, source, subject.seed, band=band, budget=enough)
    # The scenario has the model's answer to every real row, whatever the point.
    problem, held_out = (
        Problem(subject.box, subject.frame, band, enough, subject.seed),
        chosen.dataset.held_out,
    )
    answers = chosen.answers if held_out.all() else chosen.answers[~held_out]
    labelled = problem.columns.T, answers, problem.outcome.met_by(answers), problem.schema, problem.outcome
    problem.run.model_rows += len(answers)
    return DrawnPool.of(Pool(*labelled), problem, source)


def shared_settings(subject: Subject, options: Options, distribution: Distribution) -> dict[str, Any]:
    """The arguments that every search takes, and `score_rule` too."""
    pool = None if distribution == "forced" else pool_of(subject, distribution, options.band)
    limits = {
        "threshold": options.tau,
        "delta": options.delta,
        "band": options.band,
        "budget": options.budget,
    }
    return limits | {"seed": subject.seed, "distribution": distribution, "pool": pool}


@lru_cache(maxsize=24)
def run_search(subject: Subject, options: Options, search: str, features: tuple[str, ...] = ()) -> Anchor:
    """A box search moves the walls of `features`; the beam search may use any."""
    given, shared = (
        (subject.box, subject.frame),
        shared_settings(subject, options, options.distribution(search)),
    )
    if search == "beam":
        shared |= {} if options.batched else {"batch": TWO_ARM_BATCH}
        return find_anchor(
            *given, **shared, beam=options.beam, epsilon=options.epsilon, batched=options.batched
        )
    shared |= {"features": features, "cuts": options.cuts}
    if search == "bandit":
        return wall_bandit(*given, **shared, policy=options.policy, floor=options.floor)
    shared |= {"pick": options.pick} if options.pick else {}
    return (brute_force if search == "brute" else sequential_greedy)(*given, **shared)


def draw_settings(view: View, subject: Subject, options: Options, search: str) -> None:
    sources = {key: DISTRIBUTIONS[key].capitalize() for key in _sources(subject, search)}
    view.slot(
        "settings",
        controls.select(SEARCH, explained("Search"), search, SEARCHES),
        controls.slider(
            TAU, explained("Precision target"), options.tau, (0.5, 1, 0.01), shown=percent(options.tau)
        ),
        controls.select(
            SOURCE, explained("Samples come from"), options.distribution(search), cast(Any, sources)
        ),
    )
    band = controls.number(
        BAND, explained("Band"), options.band, min=0, placeholder="half a standard deviation"
    )
    view.slot(
        "more-settings",
        *_own_settings(subject, options, search),
        controls.slider(DELTA, explained("Risk δ"), options.delta, (0.01, 0.5, 0.01)),
        None if subject.box.classes else band,
        controls.number(BUDGET, explained("Budget"), options.budget, grouped=True),
        seed_control(subject),
    )


def _own_settings(subject: Subject, options: Options, search: str) -> list[Any]:
    if search == "beam":
        arms = "all" if options.batched else "two"
        return [
            controls.slider(BEAM, explained("Beam width"), options.beam, (1, 5, 1)),
            controls.slider(EPSILON, explained("Tolerance ε"), options.epsilon, (0.05, 0.5, 0.01)),
            controls.segmented(ARMS, explained("Arms a round"), arms, {"two": "Two", "all": "All in doubt"}),
        ]
    most = 200 if len(subject.point) == 1 else MOST_PLANE_CUTS
    cuts = controls.slider(CUTS, explained("Cuts"), options.cuts, (2, most, 1))
    if search == "bandit":
        policies = {"ucb": "UCB", "epsilon": "ε-greedy", "softmax": "Softmax"}
        floor = controls.slider(
            FLOOR, explained("Precision floor"), options.floor, (0, 1, 0.01), shown=percent(options.floor)
        )
        return [controls.segmented(POLICY, explained("Policy"), options.policy, policies), floor, cuts]
    pick = options.pick or ("widest" if search == "brute" else "precise")
    picks = {"widest": "Widest", "precise": "Most precise"}
    return [controls.segmented(PICK, explained("Picks"), pick, picks), cuts]


def _sources(subject: Subject, search: str) -> list[Distribution]:
    barred = {"grid"} if len(subject.point) not in GRID_STEPS else set()
    barred |= set() if search == "beam" else {"forced"}
    return [key for key in DISTRIBUTIONS if key not in barred]
