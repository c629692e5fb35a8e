import signal

import pytest

# A shell's background job ignores Ctrl-C, and so would the servers that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Tests never read or write the user's own store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHYBOX_HOME", str(tmp_path_factory.mktemp("home")))
        yield
