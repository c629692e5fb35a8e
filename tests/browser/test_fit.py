"""Every page, tab and lesson step fits a laptop, a projector and a phone. `fit.js` does the measuring."""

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
PROJECTORS = [(1024, 768), (1280, 720), (1280, 800), (1366, 768), (1920, 1080)]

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
    "/shap": ("#waterfall", ".results > :first-child .sentence"),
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
        self.tab.frames(3)

    def faults(self):
        """On every screen. The last screen is the next view's first, which saves a redraw."""
        self.order.reverse()
        found = []
        for screen in self.order:
            self.take(screen)
            found += [f"{screen.width}×{screen.height}: {fault}" for fault in self.faults_on(screen)]
        found += self.page.locator("#lesson .notice, #problems .notice").all_text_contents()
        found += [self.tab.faults.pop() for _ in list(self.tab.faults)]
        return [f"{self.page.url.removeprefix(self.tab.url)} {fault}" for fault in found]

    def faults_on(self, screen):
        shown = self.shown()
        yield from self.page.evaluate("wanted => misfits(wanted)", self.wanted(screen, shown))
        if screen.presenting and shown["height"] < screen.height / 2:
            yield f"the stage is only {shown['height']:.0f} px high"
        for handle in shown["handles"]:
            self.page.evaluate("id => document.getElementById(id).scrollIntoView({block: 'nearest'})", handle)
            reached = self.tab.handle_at(*self.tab.centre(handle), "touch" if screen.touch else "mouse")
            if reached != handle:
                yield f"a press on {handle} reaches {reached}"

    def shown(self):
        return self.page.evaluate(
            """picture => {
                const all = (selector) => [...document.querySelectorAll(selector)];
                const visible = (selector) => all(selector).filter((each) => each.checkVisibility());
                const [stage, veiled] = [visible(picture)[0], visible("#lesson .veiled").length];
                return {
                    stage: `#${stage.id}`,
                    height: (stage.closest(".image-bench") ?? stage).getBoundingClientRect().height,
                    plot: stage.matches(".surface"),
                    lesson: visible("#lesson").length,
                    results: !veiled && visible("#results").length,
                    handles: veiled ? [] : visible(".handle").map((each) => each.id),
                };
            }""",
            PICTURE,
        )

    def wanted(self, screen, shown):
        """A phone has room for a plot and either the lesson or the headline, or else for a table's start."""
        path, stage = urlsplit(self.page.url).path, shown["stage"]
        whole, begun, unscrolled = ["#lesson"] * shown["lesson"], [], ["#lesson-body"] * shown["lesson"]
        result, headline = RESULTS.get(path, (None, None)) if shown["results"] else (None, None)
        if path == "/lessons" or (screen.touch and not shown["plot"]):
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
        "/?dataset=adult",
        "/shap?dataset=penguins",
        "/images?image_tab=lime",
        "/anchors?dataset=penguins&row=37&arms=two&lesson=beam",
        '/shap?dataset=moons&row=10&coalition={"x1":1}&lesson=shapley&at=4',
    ],
)
def test_the_stage_fills_half_of_every_projector(walk, address):
    walk.visit(address)
    for width, height in PROJECTORS:
        walk.take(Screen(width, height, presenting=True))
        assert walk.shown()["height"] >= height / 2, (width, height)
