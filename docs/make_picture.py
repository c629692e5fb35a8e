"""Records docs/whybox.gif from the real app: `python docs/make_picture.py`."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from driving import Tab, chromium, running_app  # noqa: E402

PICTURE = ROOT / "docs" / "whybox.gif"
MOST_BYTES = 1_500_000
MOVING_MS, RESTING_MS = 220, 1800


class Scene:
    """Screenshots of one page. They share a palette, so that a frame need store only what moved."""

    def __init__(self, tab: Tab, address: str) -> None:
        self.tab, self.shots, self.durations = tab.open(address), [], []
        tab.page.mouse.move(0, 0)
        tab.page.evaluate("document.fonts.ready")

    def shoot(self, ms: int = MOVING_MS) -> None:
        self.tab.frames(3)
        shot = self.tab.page.screenshot(animations="disabled")
        self.shots.append(Image.open(io.BytesIO(shot)).convert("RGB"))
        self.durations.append(ms)

    def scrub(self, shares: list[float], ms: int = MOVING_MS) -> None:
        slider = self.tab.page.locator("#scrubber input")
        last = int(slider.get_attribute("max"))
        for share in shares:
            slider.fill(str(round(share * last)))
            slider.blur()
            self.shoot(RESTING_MS if share == 1 else ms)

    def drag(self, handle: str, dx: float, dy: float, steps: int) -> None:
        mouse, (x, y) = self.tab.page.mouse, self.tab.centre(handle)
        mouse.move(x, y)
        mouse.down()
        for step in range(1, steps + 1):
            mouse.move(x + dx * step / steps, y + dy * step / steps)
            self.shoot()
        self.tab.release()
        self.shoot(RESTING_MS)

    def frames(self) -> list[Image.Image]:
        width, height = self.shots[0].size
        strip = Image.fromarray(np.vstack(self.shots)).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=200)
        return [strip.crop((0, top, width, top + height)) for top in range(0, strip.height, height)]


def record(tab: Tab) -> list[Scene]:
    anchors = Scene(tab, "/anchors?dataset=wiggly&search=bandit")
    anchors.shoot(RESTING_MS)
    anchors.scrub([0.02 * step for step in range(9)] + [1])
    anchors.drag("wall-east", 75, 0, 4)

    lime = Scene(tab, '/lime?dataset=moons&point={"x1":0.5,"x2":0.3}&noise=0.8')
    lime.shoot(RESTING_MS)
    lime.drag("kernel-grip", 100, 0, 3)

    shap = Scene(tab, "/shap?dataset=moons")
    shap.scrub([0, 0.3, 0.45, 1], 800)

    images = Scene(tab, "/images")
    images.shoot(RESTING_MS + 700)
    return [anchors, lime, shap, images]


def main() -> None:
    with running_app() as url, chromium() as browser:
        tab = Tab(browser, url, color_scheme="light", reduced_motion="reduce")
        scenes = record(tab)
    if tab.faults:
        sys.exit(f"The app reported: {tab.faults}")
    first, *rest = (frame for scene in scenes for frame in scene.frames())
    durations = [ms for scene in scenes for ms in scene.durations]
    first.save(PICTURE, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
    if (size := PICTURE.stat().st_size) > MOST_BYTES:
        sys.exit(f"{PICTURE} has {size:,} bytes, which is too heavy for a README.")
    print(f"{PICTURE}: {len(durations)} frames, {size:,} bytes")


if __name__ == "__main__":
    main()
