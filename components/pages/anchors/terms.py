"""The page's terms, for tooltips."""

from dash import html

from ...widgets import term

TERMS = {
    "search": "How the box is looked for. Each search can be replayed, step by step, with Play.",
    "precision target": "τ: how often the model must keep its answer inside the box for it to be an anchor.",
    "samples come from": (
        "Precision depends on what is counted. Grid: evenly spaced values. Around the point: a Gaussian "
        "centred on it. Real rows: the training rows. Forced: training rows, with each value that breaks the "
        "rule redrawn so that it complies."
    ),
    "forced": (
        "Precision on training rows that were altered to meet the rule, as in the paper. It needs the model, "
        "so it follows when you let go."
    ),
    "real rows": "Precision on the training rows that meet the rule as they are. It follows a drag.",
    "held-out": "Precision on real rows that neither the model nor the search has seen.",
    "sample coverage": "The share of the samples that meet the rule.",
    "area": (
        "The volume of the smallest box around the training rows inside, as a share of that around all. "
        "It is 0 if they all have one value of some number."
    ),
    "beam width": "How many rules are kept, at each length, to be extended. With 1 the search is greedy.",
    "risk δ": "The chance allowed that a rule is certified although its precision is under the target.",
    "tolerance ε": "A race ends when the two contested intervals overlap by no more than this.",
    "arms a round": "The paper samples the two contested rules. Sampling all that are in doubt is faster.",
    "policy": (
        "How the next wall is chosen. UCB adds a bonus for walls seldom tried, ε-greedy sometimes picks at "
        "random, and softmax draws by value."
    ),
    "precision floor": (
        "A push that takes precision under this is undone. It follows the target until you move it: try the "
        "classic 60%, and see the reward buy size with precision."
    ),
    "picks": "Which box of a cloud wins: the widest that meets the target, or the most precise.",
    "cuts": "How many places a wall can stand along each feature.",
    "band": "A prediction counts as the same answer if it is within this of the point's.",
    "budget": "The most rows that a search may give the model.",
    "points shown": "The whole population, the part of it that was observed, or the part trained on.",
    "pareto front": "The boxes that no other box beats on both precision and coverage.",
    "optimum": "The widest box that meets the target, of all boxes on the cuts. A freer rule can beat it.",
    "bonus": "√(2 ln game / pulls): larger for a wall seldom tried, and infinite before its first push.",
    "reward": "Precision + area². Above the floor, it pays mostly for size.",
    "interval": "Where a rule's true precision plausibly lies, by the KL bound. More samples narrow it.",
}


def explained(text: str, key: str | None = None) -> html.Span:
    return term(text, TERMS[key or text.lower()])
