"""Bar labels wrap, and then shorten without losing what tells them apart."""

import random
import re

LONG = "average number of days between an order and its delivery"


def drawn(tab, labels, width):
    """Each label as a bar list so many pixels wide shows it, and whether all of that can be seen."""
    return tab.page.evaluate(
        """async ([labels, width]) => {
            const { fitLabels } = await import("/assets/modules/labels.mjs");
            const nodes = labels.map(() => document.body.appendChild(document.createElement("div")));
            const look = { className: "bar-label", style: `width: ${width}px` };
            for (const node of nodes) Object.assign(node, look);
            fitLabels(nodes, labels);
            const shown = nodes.map((node) => [node.textContent, node.scrollHeight <= node.clientHeight + 2]);
            for (const node of nodes) node.remove();
            return shown;
        }""",
        [labels, width],
    )


def test_a_label_keeps_what_tells_it_from_its_neighbours(tab):
    tab.open("/lessons")
    assert drawn(tab, ["flipper length (mm) ≤ 204"], 120) == [["flipper length (mm) ≤ 204", True]]
    labels = [f"{LONG} in {year} for customers of the web shop ≤ 1,234.5" for year in (2023, 2024)]
    for (text, is_seen), year in zip(drawn(tab, labels, 120), (2023, 2024), strict=True):
        assert is_seen
        assert re.fullmatch(rf"average .*… .*{year} .*… .*≤ 1,234\.5", text)

    rng = random.Random(0)
    names = [LONG, LONG.replace(" ", "_"), LONG.replace("order", "offer"), "顧客" * 20, "x" * 50]
    for _ in range(30):
        conditions = [f"{rng.choice(names)} {rng.choice('≤>')} {rng.randrange(9)}000.25" for _ in range(3)]
        labels = list(dict.fromkeys(" and ".join(rng.choices(conditions, k=3)) for _ in range(8)))
        texts, seen = zip(*drawn(tab, labels, rng.randrange(70, 250)), strict=True)
        assert all(seen)
        assert len(set(texts)) == len(labels), texts
        assert all(re.fullmatch(r"\d000\.25", number) for number in re.findall(r"[\d.]+", " ".join(texts)))
