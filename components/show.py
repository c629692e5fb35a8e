"""The dashboard on the user's own model, from a script or in a notebook."""

import importlib
import sys
from typing import Any
from urllib.parse import urlsplit

from ..datasets.image_scenario import ImageScenario
from ..datasets.reading.fitted import fitted_scenario
from ..explainers.arrays import Table
from ..explainers.blackbox import holds_images
from .server import Dashboard


def show(
    model: Any,
    data: Table,
    labels: Any = None,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    open_browser: bool = True,
    block: bool = True,
    height: int = 780,
    **options: Any,
) -> Dashboard:
    """Open every page on a fitted `model` and its `data`. `labels` are values, or a column's name.

    If `data` is a stack of images, the Images page opens on them.
    In a notebook the dashboard appears under the cell, `height` pixels high, and the kernel stays free.
    A script opens a browser and waits for Ctrl-C, unless `block` is false. Port 0 takes any free port, so
    each call has a dashboard of its own, until its `close()`. `options` are `title` and those of `BlackBox`,
    such as `output` for one of several targets, or `thread_safe` to let views call the model at once.
    """
    build = ImageScenario.fitted if holds_images(data) else fitted_scenario
    in_colab = _in_notebook() and "google.colab" in sys.modules
    # Colab's proxy chooses the host name, and lets only the notebook's user through.
    dashboard = Dashboard(host, port, build(model, data, labels, **options), any_name=in_colab)
    if _in_notebook():
        dashboard.start()
        (_display_in_colab if in_colab else _display)(dashboard.url, height)
        return dashboard
    dashboard.announce(open_browser)
    if block:
        dashboard.run()
    else:
        dashboard.start()
    return dashboard


def _in_notebook() -> bool:
    """IPython in a terminal has no kernel, and cannot show a page."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _display(url: str, height: int) -> None:
    frame = (
        f'<iframe src="{url}" title="whybox" width="100%" height="{int(height)}" allow="clipboard-write" '
        'style="border: 1px solid #8884; border-radius: 8px; box-sizing: border-box"></iframe>'
        f'<a href="{url}" target="_blank" rel="noopener">Open in a tab</a>'
    )
    bundle = {"text/html": frame, "text/plain": f"whybox is at {url}"}
    sys.modules["IPython"].display.display(bundle, raw=True)


def _display_in_colab(url: str, height: int) -> None:
    """The kernel is on another machine than the browser, which reaches it only through Colab's proxy."""
    address, output = urlsplit(url), importlib.import_module("google.colab.output")
    output.serve_kernel_port_as_iframe(address.port, path=address.path, width="100%", height=height)
