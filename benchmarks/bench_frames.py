"""Frames a second in Chromium, while something is dragged and while a story plays, on every page.

Beside the frame rate stands the processor time of the page's main thread, which a busy machine does not
inflate. At 60 frames a second a frame has 16.7 ms.
"""

import argparse
import math
import sys
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from driving import Tab, chromium, running_app

TARGET_FPS = 60
#: A display's own rate is rarely met to the frame.
LEAST_FPS = 57
PLAY = "play"

#: By address: the ids of what is dragged, and whether its story is played.
CASES = {
    "/?dataset=moons": ["point"],
    "/anchors?dataset=moons": ["wall-north", "point", PLAY],
    "/anchors?dataset=wiggly": ["corner-northeast", PLAY],
    "/anchors?dataset=adult": ["wall-west", PLAY],
    "/lime?dataset=moons": ["kernel-ring", "point", PLAY],
    "/lime?dataset=adult": ["kernel-grip", PLAY],
    "/shap?dataset=moons": ["point", PLAY],
    "/shap?dataset=wine&shap_tab=kernel": [PLAY],
    "/images?image_tab=anchors": [PLAY],
    "/images?image_tool=draw": ["pad"],
    "/data?source=paint": ["plane"],
}

COUNT_FRAMES = """() => {
    const stamps = (window.stamps = []);
    const count = (now) => window.stamps === stamps && (stamps.push(now), requestAnimationFrame(count));
    requestAnimationFrame(count);
    window.paints = 0;
    window.request ??= requestAnimationFrame.bind(window);
    window.requestAnimationFrame = (work) => ((paints += work.name === "paint"), request(work));
}"""


def measure(tab, devtools, act, moves=0):
    """Frames a second, the 95th percentile of a frame's length, and script and total time a drawn frame."""

    def seconds():
        metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
        return metrics["ScriptDuration"], metrics["TaskDuration"]

    tab.page.evaluate(COUNT_FRAMES)
    before = seconds()
    act()
    after = seconds()
    stamps = tab.page.evaluate("() => { const all = stamps; stamps = null; return all; }")
    gaps = sorted(late - early for early, late in pairwise(stamps))
    # Frames in which nothing changes cost nothing, and would flatter the mean.
    drawn = moves or tab.page.evaluate("paints")
    work = [1000 * (end - start) / drawn for start, end in zip(before, after, strict=True)]
    return 1000 * len(gaps) / sum(gaps), gaps[int(0.95 * len(gaps))], *work


def drag(tab, devtools, element_id, frames):
    x, y = tab.centre(element_id)
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()

    def circle():
        # Chromium answers a move with the next frame, so there is one move a frame.
        for turn in range(frames):
            tab.page.mouse.move(x + 30 * math.sin(turn / 9), y + 25 * (math.cos(turn / 9) - 1))

    figures = measure(tab, devtools, circle, frames)
    tab.release()
    return figures


def play(tab, devtools, frames):
    """At the highest speed, where steps come fastest and marks are nearly always gliding."""
    while tab.text("speed") != "4×":
        tab.page.click("#speed")
        tab.frames()
    tab.page.click("#play")
    deadline = time.monotonic() + 20
    done = f"stamps.length > {frames} || (stamps.length > 9 && play.textContent === 'Play')"

    def watch():
        while not tab.page.evaluate(done) and time.monotonic() < deadline:
            time.sleep(0.1)

    return measure(tab, devtools, watch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=150, help="for each case (default: %(default)s)")
    parser.add_argument("--only", default="", help="the start of the addresses to measure, such as /lime")
    given = parser.parse_args()
    rates = {"dragging": [], "playback": []}
    print("| View | Action | Frames/s | 95% of frames, ms | Script, ms a drawn frame | Main thread, ms |")
    print("|---|---|--:|--:|--:|--:|")
    with running_app() as url, chromium() as browser:
        tab = Tab(browser, url)
        devtools = tab.context.new_cdp_session(tab.page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        for address, actions in CASES.items():
            if not address.startswith(given.only):
                continue
            tab.open(address)
            for action in actions:
                if action == PLAY:
                    kind, figures = "playback", play(tab, devtools, given.frames)
                else:
                    kind, figures = "dragging", drag(tab, devtools, action, given.frames)
                name = "play at 4×" if action == PLAY else f"drag `{action}`"
                rates[kind].append((figures[0], f"`{address}`, {name}"))
                print(
                    f"| `{address}` | {name} | {' | '.join(f'{each:.1f}' for each in figures)} |", flush=True
                )
    print()
    for kind, measured in rates.items():
        if measured:
            slowest, where = min(measured)
            verdict = "met" if slowest >= LEAST_FPS else "missed"
            print(
                f"- {TARGET_FPS} frames a second in {kind}: {verdict}; the least is {slowest:.1f} ({where})."
            )


if __name__ == "__main__":
    main()
