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


@pytest.fixture
def tab(new_tab):
    return new_tab()
