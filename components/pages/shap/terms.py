"""This page's terms, each with its tooltip."""

from dash import html

from ....explainers.shapley.distance import MOST_REAL_ROWS
from ...widgets import term

MEANINGS = {
    "background": (
        "The rows that stand in for a feature when it is left out. Shapley values compare the point with "
        "them, so another background answers another question."
    ),
    "coalition": "A set of features, S, that keep this point's values. The rest come from a background row.",
    "hybrid": (
        "A made-up row: this point's values for the features in S, a background row's for the rest. Its "
        "colour is the model's answer, which on a slice also depends on features that are not drawn."
    ),
    "v(S)": "What coalition S is worth: the model's average answer on its hybrids.",
    "independent": (
        "Hybrids mix values as if the features had nothing to do with each other. Where they do, the model "
        "is asked about rows that could not occur, and its answers there still count."
    ),
    "far": (
        "Further from every training row than 99% of those are from their own nearest neighbour. Of a "
        f"larger table, {MOST_REAL_ROWS:,} rows are compared."
    ),
    "distance": "To the nearest training row, in standard deviations. Another category or a blank counts 1.",
    "contribution": "How much v changes when a feature joins a coalition.",
    "weight": "The share of all orderings of the features in which this one joins exactly this coalition.",
    "ordering": "An order in which the features join, one at a time, until all have the point's values.",
    "scale": (
        "What is shared out. Probabilities flatten near 0 and 1; log-odds, ln(p / (1 − p)), do not, so "
        "evidence adds up more evenly there."
    ),
    "class": "The class whose score is shared out among the features. By default, the one predicted.",
    "budget": "The most rows that the model may be asked about. If it covers every coalition, φ is exact.",
    "groups": "Features in one group join and leave together, and share one Shapley value.",
    "kernel": "The weight that a regression gives each coalition. The Shapley kernel makes its slopes φ.",
    "textbook": "KernelSHAP as Lundberg and Lee describe it: one set of coalitions for all background rows.",
    "paired": (
        "whybox's default estimator: each background row gets its own coalitions, in complementary pairs, "
        "so that the rows' errors average out."
    ),
}


def explained(text: str, key: str | None = None) -> html.Span:
    return term(text, MEANINGS[key or text.lower()])
