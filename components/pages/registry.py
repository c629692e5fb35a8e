"""Every page, in the order of the navigation."""

from . import overview, shap

PAGES = [overview.PAGE, shap.PAGE]
