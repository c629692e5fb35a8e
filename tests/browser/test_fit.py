"""Every page, tab and lesson step fits a laptop, a projector and a phone. `fit.js` does the measuring."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from driving import Tab

from whybox.components.lessons.library import BUILT_IN, open_lesson
from whybox.components.pages import anchors, images, shap, study
from whybox.components.pages.lime.options import TRUST_VIEWS
from whybox.components.pages.registry import PAGES


class Screen(NamedTuple):
    width: int
    height: int
    presenting: bool = False
    touch: bool = False


LAPTOP, PROJECTOR, PHONE = Screen(1366, 650), Screen(1024, 768, presenting=True), Screen(390, 844, touch=True)
OTHER_PROJECTORS = [Screen(*size, presenting=True) for size in [(800, 600), (1280, 800), (1920, 1080)]]

#: Each page as it opens, on a toy, and then each of its tabs on a table with long names.
VIEWS = [
    *(page.path for page in PAGES),
    "/?dataset=adult",
    *(f"/anchors?dataset=penguins&result={tab}" for tab in anchors.PANELS),
    *(f"/lime?dataset=adult&trust={tab}" for tab in TRUST_VIEWS),
    *(f"/shap?dataset=penguins&shap_tab={tab}" for tab in shap.TABS),
    *(f"/images?image_tab={tab}" for tab in list(images.TABS)[1:]),
    *(f"/study?dataset=penguins&study={tab}" for tab in list(study.TABS)[1:]),
    "/data?source=paint",
]
#: By page: its main result, and the headline of it that follows the plot on a phone.
RESULTS = {
    "/": (".card.method", ".card.summary > :first-child"),
    "/anchors": ("#scorecard", "#scorecard .stats"),
    "/lime": ("#weights", ".results .stats"),
    "/shap": (".results > :first-child", ".results > :first-child .sentence"),
    "/images": (".results > :first-child", "#image-result"),
    "/study": (".results > :first-child", None),
}
PICTURE = ":is(#stage, #plane, #stage-cover, #lesson-list)"


class Walk:
    """One tab, which goes from view to view and takes the shape of each screen in turn."""

    def __init__(self, tab):
        self.tab, self.page, self.order = tab, tab.page, [PHONE, LAPTOP, PROJECTOR]
        self.devtools = tab.context.new_cdp_session(tab.page)
        tab.page.add_init_script(path=Path(__file__).with_name("fit.js"))
        tab.open("/lessons?start")

    def visit(self, address):
        path, _, search = address.partition("?")
        with self.tab.changing():
            self.tab.module("url", f"m.goTo({path!r}, m.withMode({search!r}))")

    def follow(self, selector):
        with self.tab.changing():
            self.page.locator(selector).first.dispatch_event("click")

    def take(self, screen):
        self.devtools.send("Emulation.setTouchEmulationEnabled", {"enabled": screen.touch})
        self.page.set_viewport_size({"width": screen.width, "height": screen.height})
        self.tab.module("presenter", f"m.present({screen.presenting:d})")
        self.rest(3)

    def rest(self, frames):
        self.page.evaluate(
            """async frames => {
                await document.fonts.ready;
                while (frames--) await new Promise(requestAnimationFrame);
            }""",
            frames,
        )

    def faults(self, *screens):
        """By default on all three. The last is the next view's first, which saves a redraw."""
        self.order.reverse()
        found, address = [], self.page.url.removeprefix(self.tab.url)
        for screen in screens or self.order:
            self.take(screen)
            if not any(self.faults_on(screen)):
                continue
            # A busy machine may not have drawn it all yet. A fault that is real stays.
            self.rest(20)
            found += [f"{screen.width}×{screen.height}: {fault}" for fault in self.faults_on(screen)]
        found += self.page.locator("#lesson .notice, #problems .notice").all_text_contents()
        found += [self.tab.faults.pop() for _ in list(self.tab.faults)]
        return [f"{address} {fault}" for fault in found]

    def faults_on(self, screen):
        shown = self.shown()
        yield from self.page.evaluate("wanted => misfits(wanted)", self.wanted(screen, shown))
        if screen.presenting and shown["height"] < screen.height / 2:
            yield f"the stage is only {shown['height']:.0f} px high"
        for plot in shown["draggables"]:
            handles = dict(self.page.evaluate("id => handleCentres(id)", plot))
            for place in handles.values():
                self.press(place, screen.touch)
            for handle, reached in zip(handles, self.page.evaluate("pressed"), strict=True):
                if reached != handle:
                    yield f"a press on {handle} reaches {reached}"

    def press(self, place, touch):
        """Playwright's own mouse would first move there, which takes a frame."""
        if touch:
            self.devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [place]})
            self.devtools.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
        else:
            for kind in ("mousePressed", "mouseReleased"):
                self.devtools.send("Input.dispatchMouseEvent", {"type": kind, "button": "left", **place})

    def shown(self):
        return self.page.evaluate(
            """picture => {
                const all = (selector) => [...document.querySelectorAll(selector)];
                const visible = (selector) => all(selector).filter((each) => each.checkVisibility());
                const [stage, veiled] = [visible(picture)[0], visible("#lesson .veiled").length];
                return {
                    stage: `#${stage.id}`,
                    height: (stage.querySelector(".image-trio") ?? stage).getBoundingClientRect().height,
                    plot: stage.matches(".surface"),
                    lesson: visible("#lesson").length,
                    draggables: draggables(),
                    controls: visible("#lesson .with-controls").length,
                    results: !veiled && visible("#results").length,
                };
            }""",
            PICTURE,
        )

    def wanted(self, screen, shown):
        """A phone has room for a plot and either the lesson or the headline, or else for a table's start.

        A step whose task is to use the settings has those in the plot's place, and its result in the card.
        """
        path, stage = urlsplit(self.page.url).path, shown["stage"]
        whole, begun, unscrolled = ["#lesson"] * shown["lesson"], [], ["#lesson-body"] * shown["lesson"]
        result, headline = RESULTS.get(path, (None, None)) if shown["results"] else (None, None)
        if screen.touch and shown["controls"]:
            whole.append("#settings")
        elif path == "/lessons" or (screen.touch and not shown["plot"]):
            begun.append(stage)
        elif screen.touch:
            whole += [stage, None if shown["lesson"] else headline]
        else:
            whole += [stage, result]
            unscrolled += ["html", stage]
        return {"whole": list(filter(None, whole)), "begun": begun, "unscrolled": unscrolled}


@pytest.fixture(scope="module")
def walk(browser, app_url):
    tab = Tab(browser, app_url, reduced_motion="reduce")
    yield Walk(tab)
    tab.context.close()


@pytest.mark.parametrize("address", VIEWS)
def test_a_page_fits(walk, address):
    walk.visit(address)
    assert not (faults := walk.faults()), "\n".join(faults)


@pytest.mark.parametrize("file", sorted(BUILT_IN.glob("*.toml")), ids=lambda file: file.stem)
def test_every_step_of_a_lesson_fits_and_leads_on(walk, file):
    def check(state):
        """`state` is a selector for what only this state of the card has."""
        walk.page.locator(f"#lesson {state}").first.wait_for(state="attached")
        faults.extend(walk.faults())

    faults, lesson = [], open_lesson(file)
    walk.visit("/lessons?start")
    walk.follow(f'.shelf a:has(h2:text-is("{lesson.title}"))')
    for step in lesson.steps:
        check(f'h2:text-is("{step.title}")')
        if step.question:
            assert walk.page.locator(".results .card:visible").count() == 0 or step.question.reveal
            walk.follow("a.option")
            check(".option.right")
            assert walk.page.locator(".option.right").count() == 1, walk.page.url
        if step.task:
            assert walk.page.locator("#lesson-task.open").count() == 1, walk.page.url
            walk.follow("#lesson-solve")
            check("#lesson-task.done")
        walk.follow("#lesson-next")
    assert urlsplit(walk.page.url).path == "/lessons"
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "address",
    [
        *(page.path for page in PAGES),
        "/?dataset=adult",
        "/shap?dataset=penguins",
        "/images?image_tab=lime",
        "/anchors?dataset=penguins&row=37&arms=two&lesson=beam",
        '/shap?dataset=moons&row=10&coalition={"x1":1}&lesson=shapley&at=4',
    ],
)
def test_a_page_fits_other_projectors(walk, address):
    walk.visit(address)
    assert not (faults := walk.faults(*OTHER_PROJECTORS)), "\n".join(faults)


@pytest.mark.parametrize(
    ("style", "screen", "fault"),
    [
        ("#stage { max-height: 190px }", PROJECTOR, "the stage is only"),
        ("#scorecard { margin-top: 600px }", LAPTOP, "#scorecard is not whole on screen"),
        (".column.middle { margin-bottom: 200px }", PHONE, "#scorecard .stats is not whole on screen"),
        (".workbench { min-width: 400px }", PHONE, "html is wider than the screen"),
        ("#verdict { margin-top: -40px }", LAPTOP, "overlaps .* in #verdict"),
        (".xtitle { translate: 0 -20px; letter-spacing: 99px }", LAPTOP, "“x1” overlaps"),
        ("h1 { width: 99px; overflow: hidden; white-space: nowrap }", PHONE, "“How far .* is cut off"),
        ("#point { margin: 60px }", LAPTOP, "a press on point reaches"),
        (
            "#legend { position: absolute; z-index: 99; inset: 0 }",
            PHONE,
            "a press on wall-north reaches nothing",
        ),
    ],
)
def test_a_fault_is_found(walk, style, screen, fault):
    if "/anchors?dataset=moons" not in walk.page.url:
        walk.visit("/anchors?dataset=moons")
    sheet = walk.page.add_style_tag(content=style)
    faults = walk.faults(screen)
    sheet.evaluate("sheet => sheet.remove()")
    assert re.search(fault, "\n".join(faults)), faults
