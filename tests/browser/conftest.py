import pytest
from driving import Tab, chromium, running_app


@pytest.fixture(scope="session")
def app_url():
    with running_app() as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_tab(browser, app_url):
    """Opens tabs, each as another user. A console error or an outside request in any fails the test."""
    tabs = []

    def open_tab(url=app_url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield open_tab
    for each in tabs:
        each.context.close()
    assert [fault for each in tabs for fault in each.faults] == []


@pytest.fixture(scope="session")
def kept_tab(browser, app_url):
    return Tab(browser, app_url)


@pytest.fixture
def tab(kept_tab):
    """One tab serves many tests, as a new one takes seconds to compile the scripts."""
    kept_tab.context.clear_cookies()
    kept_tab.faults.clear()
    kept_tab.requests.clear()
    yield kept_tab
    kept_tab.page.mouse.up()
    kept_tab.page.unroute_all()
    kept_tab.page.emulate_media(color_scheme="light")
    kept_tab.page.set_viewport_size({"width": 1366, "height": 768})
    assert kept_tab.faults == []
