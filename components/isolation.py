"""Keeps the dashboard apart from any other Dash app in the process, as `show` may have beside it.

Dash has one app in mind. The last one made answers `dash.get_app`, `dash.get_relative_path` and
`dash.register_page`, and the first to be asked for a page takes every `dash.callback`. All share one version
of React. It has no public way to opt out of any of these.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dash import Dash, _callback, _dash_renderer, _get_app, _get_paths, _pages

#: Mantine 9 needs React 19, which Dash ships but does not load by default.
REACT = max(_dash_renderer._available_react_versions)

_prefix = ""


def get_relative_path(path: str) -> str:
    """`dash.get_relative_path` for whybox, whose apps all take their prefix from the environment."""
    return _prefix + path


class IsolatedDash(Dash):
    def __init__(self, *args: Any, **options: Any) -> None:
        global _prefix
        self._scripts_html = ""
        with _set_aside((_get_app, "APP"), (_get_paths, "CONFIG"), (_pages, "CONFIG")):
            super().__init__(*args, **options)
        _prefix = self.config.requests_pathname_prefix.rstrip("/")

    def finish(self) -> None:
        """Do now what Dash does at the first request, with the other app's callbacks out of its reach."""
        names = ("GLOBAL_CALLBACK_MAP", "GLOBAL_CALLBACK_LIST", "GLOBAL_INLINE_SCRIPTS")
        with _set_aside(*((_callback, name) for name in names)):
            _callback.GLOBAL_CALLBACK_MAP = {}
            _callback.GLOBAL_CALLBACK_LIST, _callback.GLOBAL_INLINE_SCRIPTS = [], []
            self._setup_server()

    def _generate_scripts_html(self) -> str:
        """Once only: each call takes the scripts of `dash.clientside_callback`."""
        if not self._scripts_html:
            with _set_aside((_dash_renderer, "_js_dist_dependencies")):
                _dash_renderer._js_dist_dependencies = []
                _dash_renderer._set_react_version(REACT)
                self._scripts_html = super()._generate_scripts_html()
        return self._scripts_html


@contextmanager
def _set_aside(*places: tuple[object, str]) -> Iterator[None]:
    saved = [(module, name, getattr(module, name)) for module, name in places]
    try:
        yield
    finally:
        for module, name, value in saved:
            setattr(module, name, value)
