"""Drives the system's Firefox over WebDriver BiDi. Playwright needs a patched build of its own."""

import json
import re
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from driving import PATIENCE_MS
from websockets.sync.client import connect

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
#: No other host can be reached.
PREFERENCES = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
#: WebDriver's codes for the keys that are not characters.
KEYS = {"\t": "\ue004", "\n": "\ue006"}


@contextmanager
def firefox(url):
    with tempfile.TemporaryDirectory() as profile:
        Path(profile, "user.js").write_text(PREFERENCES)
        command = [PROGRAM, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                found = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)), None)
                assert found, "Firefox did not start."
                # A full pipe would stop it.
                threading.Thread(target=process.stderr.read, daemon=True).start()
                with connect(f"{found.group()}/session", proxy=None, max_size=None) as socket:
                    window = Window(socket, url)
                    yield window
                    window.send("browser.close")
                process.wait(20)
            finally:
                process.kill()


class Window:
    """As much of `driving.Tab` as a drag needs."""

    def __init__(self, socket, url):
        self.socket, self.url, self.faults = socket, url, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send(
            "browsingContext.setViewport", context=self.context, viewport={"width": 1366, "height": 768}
        )

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(PATIENCE_MS / 1000)))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.faults.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def evaluate(self, expression):
        wrapped = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        answer = self.send(
            "script.evaluate", expression=wrapped, target={"context": self.context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not self.evaluate(condition):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def open(self, address):
        self.send("browsingContext.navigate", context=self.context, url=self.url + address, wait="complete")
        return self.settle()

    def settle(self):
        self.wait_for("window.Plotly && document.body.dataset.state === 'ready'")
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self

    @contextmanager
    def changing(self):
        before = json.dumps(self.evaluate("location.href"))
        yield
        self.wait_for(f"location.href !== {before}")
        self.settle()

    @property
    def query(self):
        return self.evaluate("Object.fromEntries(new URLSearchParams(location.search))")

    def text(self, element_id):
        return self.evaluate(f"document.getElementById({element_id!r}).innerText")

    def module(self, name, expression):
        return self.evaluate(f"import('/assets/modules/{name}.mjs').then(m => {expression})")

    def centre(self, selector):
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def on_stage(self, x, y):
        return self.module("surface", f"(a => [a.left + a.px({x}), a.top + a.py({y})])(m.plotArea('stage'))")

    def perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def drag(self, start, end):
        """With no distance between them, a click."""
        (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
        first, *rest = (
            {"type": "pointerMove", "x": round(x + dx * step / 5), "y": round(y + dy * step / 5)}
            for step in range(6)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.perform("pointer", [first, down, *rest, up])

    def click(self, selector):
        self.drag(*[self.centre(selector)] * 2)

    def type(self, keys):
        values = [KEYS.get(key, key) for key in keys]
        self.perform(
            "key", [{"type": kind, "value": each} for each in values for kind in ("keyDown", "keyUp")]
        )
