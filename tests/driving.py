"""Runs the real app and drives it in Chromium. `python tests/driving.py --help` takes screenshots."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
PATIENCE_MS = 45_000
APP = (sys.executable, ROOT / "app.py", "--no-browser")
#: As docs/serving.md gives it, but on a free port, and saying which on stdout.
GUNICORN = (
    *("env", "MALLOC_ARENA_MAX=1"),
    *(
        sys.executable,
        "-m",
        "gunicorn",
        "whybox.app:wsgi()",
        "--workers",
        "2",
        "--threads",
        "32",
        "--preload",
    ),
    *("--bind", "127.0.0.1:0", "--graceful-timeout", "1", "--error-logfile", "/dev/stdout"),
)


@contextmanager
def serving(command, cwd=None, **variables):
    """Yields a server's process and the origin that it prints. It has a store of its own by default."""
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "WHYBOX_HOME": home, **variables}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env, cwd=cwd) as process:
            try:
                found = next(
                    filter(None, (re.search(r"http://[\w.]+:\d+", line) for line in process.stdout)), None
                )
                assert found, "The server did not start: see what it wrote to stderr."
                yield process, found.group()
            finally:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(10)
                process.kill()


@contextmanager
def running_app(*arguments, command=APP[:2], cwd=None):
    """The app on a free port. Yields its URL."""
    with serving([*command, *arguments, "--port", "0", "--no-browser"], cwd) as (_, url):
        yield url


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Without a graphics card Chromium would emulate one, slowly. No other host can be reached.
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


class Tab:
    """A page that records console errors and any request that would leave the machine."""

    def __init__(self, browser, url, size=(1366, 768), **options):
        self.url, self.faults, self.requests = url, [], []
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("console", lambda entry: entry.type == "error" and self.faults.append(entry.text))
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        self.page.on("request", self._note)

    def _note(self, request):
        self.requests.append(request.url)
        if re.match(r"(http|ws)s?://(?!127\.0\.0\.1[:/])", request.url):
            self.faults.append(f"A request tried to leave the machine: {request.url}")

    def open(self, address):
        self.page.goto(self.url + address)
        return self.settle()

    def settle(self):
        """Wait until the view of the current URL is on screen."""
        self.page.wait_for_function(
            "window.Plotly && ['ready', 'stopped'].includes(document.body.dataset.state)"
        )
        assert self.page.evaluate("document.body.dataset.state") == "ready", self.text("progress-text")
        self.frames(3)
        return self

    @contextmanager
    def changing(self):
        """Around an action that changes the URL: waits for the new view."""
        before = self.page.url
        yield
        self.page.wait_for_function("before => location.href !== before", arg=before)
        self.settle()

    def frames(self, count=2):
        for _ in range(count):
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def text(self, element_id):
        return self.page.locator(f"#{element_id}").inner_text()

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def choose(self, label, option):
        with self.changing():
            self.page.get_by_role("combobox", name=label, exact=True).click()
            self.page.get_by_role("option", name=option, exact=True).click()

    def field(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def type(self, name, keys, delay=0):
        """Click a field and type over its text. "\\t" is Tab and "\\n" is Enter."""
        self.field(name).click()
        self.page.keyboard.press("ControlOrMeta+a")
        for key in keys:
            self.page.keyboard.press({"\t": "Tab", "\b": "Backspace"}.get(key, key), delay=delay)

    def centre(self, element_id):
        box = self.page.locator(f"#{element_id}").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def handle_at(self, x, y, pointer="mouse"):
        """The id of the handle that a press there takes, or None. `pointer` may be "touch"."""
        return self.page.evaluate(
            """async ([clientX, clientY, pointerType]) => {
                const { handleAt } = await import("/assets/modules/handles.mjs");
                const { plotArea } = await import("/assets/modules/surface.mjs");
                const surface = document.elementFromPoint(clientX, clientY)?.closest(".surface");
                const press = { clientX, clientY, pointerType };
                return (surface && handleAt(surface, plotArea(surface.id), press))?.name ?? null;
            }""",
            [x, y, pointer],
        )

    def on_stage(self, x, y):
        """Where a place in the stage's data coordinates is on the screen."""
        return self.module("surface", f"(a => [a.left + a.px({x}), a.top + a.py({y})])(m.plotArea('stage'))")

    def swipe(self, start, dx, dy):
        """Drag a finger by so many pixels from a handle or a place, and lift it."""
        x, y = self.centre(start) if isinstance(start, str) else start
        screen = self.context.new_cdp_session(self.page)
        for step in range(5):
            finger = {"x": x + dx * step / 4, "y": y + dy * step / 4}
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def hold(self, start, dx, dy):
        """Drag by so many pixels from a handle or a place, without letting go."""
        x, y = self.centre(start) if isinstance(start, str) else start
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=6)
        self.frames()

    def release(self):
        self.page.mouse.up()
        self.frames()
        self.settle()

    def click_dot(self, mark, surface="stage"):
        """Click a mark's rightmost dot. Returns the value that it links to, and where it is."""
        value, x, y = self.page.evaluate(
            """async ([name, surface]) => {
                const dots = (await import("/assets/modules/scene.mjs")).mark(name);
                const area = (await import("/assets/modules/surface.mjs")).plotArea(surface);
                const at = dots.x.indexOf(Math.max(...dots.x));
                return [dots.link[1][at], area.left + area.px(dots.x[at]), area.top + area.py(dots.y[at])];
            }""",
            [mark, surface],
        )
        with self.changing():
            self.page.mouse.click(x, y)
        return value, (x, y)

    def module(self, name, expression):
        """Evaluate JavaScript in which `m` is a module of assets/modules."""
        return self.page.evaluate(f"import('/assets/modules/{name}.mjs').then(m => {expression})")

    def overflowing(self):
        """The page and its columns, where they would need scrolling."""
        return self.page.evaluate(
            """[document.documentElement, ...document.querySelectorAll('.choices, .results')]
            .filter(e => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1)
            .map(e => `${e.className || 'page'} by ${e.scrollHeight - e.clientHeight}px`)"""
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Save PREFIX0.png, PREFIX1.png, … of the app.")
    parser.add_argument("prefix")
    parser.add_argument(
        "addresses", nargs="+", help="such as '/lime?dataset=adult'; end one in #dark for dark"
    )
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    given = parser.parse_args()
    with running_app() as app_url, chromium() as shared_browser:
        tab = Tab(shared_browser, app_url, given.size)
        for number, address in enumerate(given.addresses):
            tab.page.emulate_media(color_scheme="dark" if address.endswith("#dark") else "light")
            try:
                tab.open(address.removesuffix("#dark")).page.wait_for_timeout(300)
            finally:
                tab.page.screenshot(path=f"{given.prefix}{number}.png", full_page=True)
                print(f"{given.prefix}{number}.png", address, *tab.overflowing(), *tab.faults)
                tab.faults.clear()
