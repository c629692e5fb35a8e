"""The app under gunicorn and a prefix, through a restart, and when it is stopped or overloaded."""

import signal
import subprocess
import sys
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest
from driving import APP, GUNICORN, serving

TABLE = "size,weight,kind\n" + "".join(f"{n % 17},{n % 11},{'ab'[n % 17 > 8]}\n" for n in range(80))


def test_gunicorn_workers_behind_a_prefix_serve_jobs_and_uploads(new_tab, tmp_path):
    with serving(GUNICORN, tmp_path, DASH_URL_BASE_PATHNAME="/course/whybox/") as (_, origin):
        tab = new_tab(f"{origin}/course/whybox").open("/data")
        with tab.changing():
            tab.page.set_input_files(
                "input[type=file]", {"name": "parcels.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
            )
        with tab.changing():
            tab.page.get_by_role("button", name="Train").click()
        with tab.changing():
            tab.page.locator("nav").get_by_text("Overview").click()
        assert "size" in tab.text("anchor-says")
        # A new connection may reach either worker.
        for row in range(6):
            answer = ask(tab.context.request, tab.url, f"?dataset={tab.query['dataset']}&row={row}")
            assert "parcels" in answer["slot:choice"]
            assert answer["pin:row"] == str(row)
        stranger = new_tab(tab.url)
        assert (
            "parcels"
            not in ask(stranger.context.request, tab.url, urlsplit(tab.page.url).query)["slot:choice"]
        )
        assert all(url.startswith((tab.url, "data:")) for url in tab.requests)
        foreign = urllib.request.Request(tab.url + "/", headers={"Host": "example.org"})
        with pytest.raises(urllib.error.HTTPError, match="400"):
            urllib.request.urlopen(foreign)
        tab.page.close()


def ask(requests, url, search):
    """The JSON of each piece of the overview, over a connection of its own."""
    request = {"viewer": "test", "path": "/", "search": search, "have": []}
    while True:
        answer = requests.post(f"{url}/view", data=request, headers={"Connection": "close"}).json()
        if answer["state"] != "working":
            return {name: answer["bodies"][digest] for name, digest in answer["digests"].items()}


def test_ctrl_c_ends_a_busy_server_and_the_open_tab_carries_on_with_the_next(new_tab):
    with serving([*APP, "--port", "0"]) as (process, url):
        port = str(urlsplit(url).port)
        second = subprocess.run([*APP, "--port", port], capture_output=True, text=True)
        assert (second.returncode, second.stderr.split(".")[0]) == (1, f"whybox: Port {port} is in use")
        tab = new_tab(url)
        tab.page.goto(f"{url}/study?dataset=adult&model=neighbours&explained=200")
        tab.page.get_by_text("Explaining row").wait_for()
        process.send_signal(signal.SIGINT)
        assert process.wait(10) in (0, 130)
    tab.page.get_by_role("combobox", name="Dataset").click()
    tab.page.get_by_role("option", name="Iris").click()
    tab.page.get_by_text("Be the user").click()
    with serving([*APP, "--port", port]):
        assert "petal" in tab.settle().text("stage-cover")
        tab.page.close()
    # The browser itself reports each request that found no server.
    tab.faults[:] = [fault for fault in tab.faults if "ERR_" not in fault]


def test_a_busy_server_is_said_and_asked_again(new_tab):
    tab = new_tab().open("/?dataset=circles")

    busy = {"state": "busy", "digests": {}, "bodies": {}}
    tab.page.clock.install()
    tab.page.route("**/view", lambda route: route.fulfill(json=busy), times=1)
    tab.page.get_by_role("button", name="Random").click()
    tab.page.get_by_text("The server is busy").wait_for()
    tab.page.clock.fast_forward(8000)
    tab.page.get_by_text(f"Row {int(tab.query['row']):,} ").wait_for()


#: Its pages and callbacks are declared on both sides of `show`, and wait for its own first request.
BESIDE_PAGES = """
import dash, numpy, whybox
from dash import Input, Output, dcc, html

def declare(name, path):
    parts = [dcc.Input(name, id=f"{name}-in"), html.P(id=f"{name}-loud"), html.P(id=f"{name}-twice")]
    dash.register_page(name, path=path, layout=html.Div(parts))
    dash.callback(Output(f"{name}-loud", "children"), Input(f"{name}-in", "value"))(lambda text: text.upper())
    dash.clientside_callback("x => x + x", Output(f"{name}-twice", "children"), Input(f"{name}-in", "value"))

theirs = dash.Dash("theirs", use_pages=True, pages_folder="", url_base_pathname="/theirs/")
theirs.layout = html.Div([dash.page_container])
declare("early", "/")
ours = whybox.show(lambda rows: rows[:, 0] + 40, numpy.eye(3) * 2, open_browser=False, block=False)
declare("late", "/lime")
assert dash.get_app() is theirs and dash.get_relative_path("/a") == "/theirs/a"
assert list(dash.page_registry) == ["early", "late"]

from werkzeug.serving import make_server
server = make_server("127.0.0.1", 0, theirs.server, threaded=True)
print(server.port, flush=True)
server.serve_forever()
"""


def test_show_and_another_dash_pages_app_leave_each_other_alone(new_tab):
    with serving([sys.executable, "-c", BESIDE_PAGES]) as (process, url):
        theirs = f"http://127.0.0.1:{int(process.stdout.readline())}/theirs"
        tab = new_tab(url).open("/?row=0")
        with tab.changing():
            tab.page.locator("nav").get_by_text("LIME").click()
        assert (urlsplit(tab.page.url).path, tab.page.title()) == ("/lime", "LIME · whybox")
        assert "42" in tab.text("answer")
        tab.page.goto(f"{url}/nowhere")
        tab.page.get_by_text("There is no page at this address").wait_for()
        for name, path in [("early", "/"), ("late", "/lime")]:
            tab.page.goto(theirs + path)
            for text in (name.upper(), name * 2):
                tab.page.get_by_text(text, exact=True).wait_for()
        tab.page.close()
