"""Every page, in the order of the navigation."""

from . import anchors, data, overview, shap

PAGES = [overview.PAGE, anchors.PAGE, shap.PAGE, data.PAGE]
