"""Every page, in the order of the navigation."""

from . import overview

PAGES = [overview.PAGE]
