"""The dashboard beside explainerdashboard and shapash, in one Chromium that is already running.

launch   from starting a script until the first chart of an explanation is on screen. Each script loads breast
         cancer, trains the same 100-tree forest, and opens its tool on the held-out rows at its defaults.
pick     from a click on "random row" until its explanation is on screen, on two moons with such a forest.
load     bytes on the wire for whybox's first page.

The peers pin their own versions of Dash, so give each a Python of its own.
"""

import argparse
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from driving import chromium

TRAINING = """
import pandas as pd
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
if {moons}:
    X, y = make_moons(1000, noise=0.2, random_state=0)
    X, y = pd.DataFrame(X, columns=["x1", "x2"]), pd.Series(y)
else:
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X_train, X, y_train, y = train_test_split(X, y, random_state=0)
model = RandomForestClassifier(100, random_state=0).fit(X_train, y_train)
"""
SERVING = {
    "whybox": "import whybox; whybox.show(model, X, y, port={port}, open_browser=False)",
    "explainerdashboard": "from explainerdashboard import ClassifierExplainer, ExplainerDashboard\n"
    "ExplainerDashboard(ClassifierExplainer(model, X, y)).run({port}, host='127.0.0.1', use_waitress=True)",
    "shapash": "from shapash import SmartExplainer\nexplainer = SmartExplainer(model)\n"
    "explainer.compile(x=X, y_target=y)\nexplainer.run_app(port={port}, host='127.0.0.1').join()",
}
PLOTLY_BAR = ".js-plotly-plot .bars .point"
FIRST_CHART = {
    "whybox": "body[data-state=ready] #stage .main-svg",
    "explainerdashboard": PLOTLY_BAR,
    "shapash": PLOTLY_BAR,
}
#: Clicks, then resolves with the milliseconds until the frame in which `shown()` has changed.
TIME_A_PICK = """(button, shown) => new Promise((done) => {
    shown = new Function(`return ${shown}`);
    const [before, start] = [shown(), performance.now()];
    button.click();
    const look = () =>
        shown() && shown() !== before ? done(performance.now() - start) : requestAnimationFrame(look);
    requestAnimationFrame(look);
})"""


@contextmanager
def launched(browser, tool, python, moons=False):
    """Yields the page once it shows a chart, and the seconds that took."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    script = TRAINING.format(moons=moons) + SERVING[tool].format(port=port)
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    # A peer's stylesheets from the internet would time the network; they are refused at once.
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    with tempfile.TemporaryDirectory() as folder:
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        with subprocess.Popen([python, "-c", script], cwd=folder, stdout=quiet, stderr=quiet) as process:
            try:
                wait_for_port(port, process)
                page.goto(f"http://127.0.0.1:{port}/", wait_until="commit", timeout=300_000)
                page.wait_for_selector(FIRST_CHART[tool], state="attached", timeout=300_000)
                yield page, time.perf_counter() - start
            finally:
                page.close()
                process.kill()


def wait_for_port(port, process):
    while process.poll() is None:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise SystemExit(f"{process.args[0]} ended before it served.")


def median_pick(page, button, shown, picks):
    times = []
    for _ in range(picks + 2):
        page.wait_for_timeout(1200)
        times.append(button.evaluate(TIME_A_PICK, shown))
    return statistics.median(times[2:])


def our_picks(page, picks):
    shown = "document.body.dataset.state === 'ready' && location.search"
    for name in ("Overview", "Anchors", "LIME", "SHAP"):
        page.locator("nav").get_by_text(name).click()
        yield name, median_pick(page, page.get_by_role("button", name="Random"), shown, picks)


def their_pick(page, picks):
    page.get_by_text("Individual Predictions").locator("visible=true").click()
    button = page.get_by_role("button", name="Random Index").locator("visible=true").first
    button.click()
    graph = "[id^=contributions-graph-] .js-plotly-plot"
    page.wait_for_selector(f"{graph} .bars .point", state="attached")
    shown = f"[...document.querySelectorAll('{graph} .point path')].map(bar => bar.outerHTML).join()"
    return median_pick(page, button, shown, picks)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--explainerdashboard", required=True, metavar="PYTHON")
    parser.add_argument("--shapash", required=True, metavar="PYTHON")
    parser.add_argument("--launches", type=int, default=3)
    parser.add_argument("--picks", type=int, default=11)
    given = parser.parse_args()
    pythons = {"whybox": sys.executable} | {peer: getattr(given, peer) for peer in list(SERVING)[1:]}
    print("| Measure | whybox | Peer | Ratio |\n|---|---|---|---|")
    with chromium() as browser:
        runs = {tool: [] for tool in pythons}
        for tool in list(pythons) * given.launches:
            with launched(browser, tool, pythons[tool]) as (_, seconds):
                runs[tool].append(seconds)
        ours, *peers = (statistics.median(each) for each in runs.values())
        for tool, theirs in zip(list(pythons)[1:], peers, strict=True):
            print(f"| Launch to first chart | {ours:.1f} s | {tool} {theirs:.1f} s | {theirs / ours:.1f}× |")
        with launched(browser, "explainerdashboard", given.explainerdashboard, moons=True) as (page, _):
            theirs = their_pick(page, given.picks)
        with launched(browser, "whybox", sys.executable, moons=True) as (page, _):
            loaded = page.evaluate(
                "performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)"
            )
            for name, ours in our_picks(page, given.picks):
                peer = f"explainerdashboard {theirs:.0f} ms"
                print(f"| Pick a row: {name} | {ours:.0f} ms | {peer} | {theirs / ours:.1f}× |")
        print(f"| First load | {loaded / 1e6:.2f} MB | | |")


if __name__ == "__main__":
    main()
