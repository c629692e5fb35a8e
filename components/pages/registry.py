"""Every page, in the order of the navigation."""

from . import anchors, data, images, lime, overview, shap, study

PAGES = [overview.PAGE, anchors.PAGE, lime.PAGE, shap.PAGE, images.PAGE, study.PAGE, data.PAGE]
