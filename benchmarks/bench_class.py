"""A class on one machine: simulated students send the requests that the browser sends.

Each opens the app on a two-feature dataset, scripts included, during the first ten seconds. Then, every two
to four seconds, they change page (a quarter of the time), click a row, or drag the point to a place that
nobody has asked about (half of the rest each). A change is timed until its whole view has arrived. The server
has shown each dataset and page before, as a lecturer would have. The students run on the server's cores.

Every view is checked to be of the row asked for. Afterwards a sample is asked of a fresh server, alone, and
must be the same to the byte.
"""

import argparse
import gzip
import http.client
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import orjson
import psutil

from whybox.datasets.catalog import DATASETS

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from driving import APP, GUNICORN, serving

PAGES = ["/", "/anchors", "/lime", "/shap"]
SERVERS = {"gunicorn": GUNICORN, "waitress": (*APP, "--port", "0")}
ARRIVAL_SECONDS, RECHECKED = 10, 40


@dataclass
class Change:
    path: str
    search: str
    seconds: float
    #: By piece; None if the view did not come, or was another's.
    digests: dict[str, str] | None


class Browser:
    def __init__(self, url, name):
        self.address, self.name, self.held = urlsplit(url).netloc, name, {}

    def fetch(self, path, payload=None):
        headers = {"Accept-Encoding": "gzip", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection(self.address, timeout=60)
        connection.request("POST" if payload else "GET", path, payload and orjson.dumps(payload), headers)
        with connection.getresponse() as response:
            assert response.status == 200, f"{path}: {response.status}"
            body = response.read()
            # Only what is looked into is unpacked: a real browser has a processor of its own for the rest.
            is_read = payload or path == "/"
            return gzip.decompress(body) if is_read and response.getheader("Content-Encoding") else body

    def load(self):
        files = re.findall(r'(?:src|href)="(/[^"]+)"', self.fetch("/").decode())
        for path in [*files, "/_dash-layout", "/_dash-dependencies"]:
            self.fetch(path)

    def turn_to(self, path):
        callback = {
            "output": "..route-page.children...route-title.data..",
            "outputs": [
                {"id": "route-page", "property": "children"},
                {"id": "route-title", "property": "data"},
            ],
            "inputs": [{"id": "route", "property": "pathname", "value": path}],
        }
        self.fetch("/_dash-update-component", callback)

    def view(self, path, search):
        """The digests of the whole view by piece, or None if the server is busy or fails."""
        while True:
            request = {"viewer": self.name, "path": path, "search": search, "have": list(self.held)}
            answer = orjson.loads(self.fetch("/view", request))
            self.held |= answer["bodies"]
            if answer["state"] != "working":
                self.held = {digest: self.held[digest] for digest in answer["digests"].values()}
                return answer["digests"] if answer["state"] == "done" else None


def student(url, number, dataset, table, seconds):
    rng, browser, changes = random.Random(number), Browser(url, f"student {number}"), []
    path, state = rng.choice(PAGES), {"dataset": dataset, "row": rng.randrange(len(table))}
    end = time.monotonic() + ARRIVAL_SECONDS + seconds
    time.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    browser.load()
    browser.turn_to(path)
    browser.view(path, f"?dataset={dataset}")
    due = time.monotonic()
    while (due := max(due + rng.uniform(2, 4), time.monotonic())) < end:
        time.sleep(max(0, due - time.monotonic()))
        start, choice = time.monotonic(), rng.random()
        if choice < 0.25:
            path = rng.choice([each for each in PAGES if each != path])
            browser.turn_to(path)
        elif choice < 0.625:
            state = {"dataset": dataset, "row": rng.randrange(len(table))}
        else:
            place = {
                name: round(float(rng.uniform(column.min(), column.max())), 3)
                for name, column in table.items()
            }
            state["point"] = orjson.dumps(place).decode()
        search = f"?{urlencode(state)}"
        digests = browser.view(path, search)
        is_mine = digests and browser.held[digests["pin:row"]] == str(state["row"])
        is_sound = is_mine and browser.held[digests["slot:problems"]] == "[]"
        changes.append(Change(path, search, time.monotonic() - start, digests if is_sound else None))
    return changes


def megabytes(process):
    """Pages that workers share are counted once, where the system can tell."""
    usage = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
    return sum(getattr(each, "pss", each.rss) for each in usage) / 1e6


def hold_class(command, tables, students, seconds):
    with serving(command) as (process, url), ThreadPoolExecutor(students) as pool:
        # Several times over with different rows, so as to reach every worker.
        for search in (f"?dataset={key}&row={row}" for key in tables for row in range(3)):
            for path in PAGES:
                Browser(url, "lecturer").view(path, search)
        choices = list(tables.items())
        runs = [pool.submit(student, url, at, *choices[at % len(choices)], seconds) for at in range(students)]
        memory = []
        while not all(run.done() for run in runs):
            time.sleep(5)
            memory.append(megabytes(psutil.Process(process.pid)))
        return [change for run in runs for change in run.result()], memory


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--servers", nargs="+", default=list(SERVERS), choices=SERVERS)
    parser.add_argument("--datasets", nargs="+", help="default: all that have two features")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=120)
    given = parser.parse_args()
    tables = {key: DATASETS[key].load().table for key in given.datasets or DATASETS}
    tables = {key: table for key, table in tables.items() if table.shape[1] == 2}
    print("| Server | Changes | Failed | Differ when alone | Median | p95 | Slowest | MB at ⅓, ⅔, end |")
    print("|---" * 8 + "|")
    for name in given.servers:
        changes, memory = hold_class(SERVERS[name], tables, given.students, given.seconds)
        sound = [change for change in changes if change.digests]
        sample = random.Random(0).sample(sound, min(RECHECKED, len(sound)))
        with serving(SERVERS["waitress"]) as (_, url):
            differ = sum(
                Browser(url, "alone").view(each.path, each.search) != each.digests for each in sample
            )
        waits = np.quantile([change.seconds for change in changes], [0.5, 0.95, 1])
        cells = [f"{len(changes):,}", len(changes) - len(sound), f"{differ} of {len(sample)}"]
        cells += [f"{1000 * wait:,.0f} ms" for wait in waits]
        cells.append(", ".join(f"{memory[len(memory) * third // 3 - 1]:.0f}" for third in (1, 2, 3)))
        print("|", name, "|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
