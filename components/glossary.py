"""Terms that more than one page uses, for tooltips."""

GLOSSARY = {
    "anchor": "A rule that this point meets, and under which the model almost always gives the same answer.",
    "precision": "Of the samples that meet the rule, the share that get the same answer as this point.",
    "coverage": "The share of the training rows that meet the rule.",
    "lime": "Fits a straight line to the model near the point. Its slopes say what a small change would do.",
    "shapley values": "A fair split, among the features, of the gap between the average and this prediction.",
    "held-out": "Rows that were kept out of training, so they show how the model does on new data.",
    "slice": (
        "The model's answers when only the two features on the axes change, and the rest keep this point's "
        "values. The dots are real rows with other values too, so they need not match the colour behind them."
    ),
    "seed": "Fixes the random draws. Change it to see how much an explanation owes to chance.",
    "model rows": "How many rows the model was asked about: the cost of the explanation.",
}
