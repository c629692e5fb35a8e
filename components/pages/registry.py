"""Every page, in the order of the navigation."""

from . import anchors, data, lime, overview, shap

PAGES = [overview.PAGE, anchors.PAGE, lime.PAGE, shap.PAGE, data.PAGE]
