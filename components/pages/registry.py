"""Every page, in the order of the navigation."""

from ..lessons.teaching import with_lessons
from . import anchors, data, images, lessons, lime, overview, shap, study

PAGES = [with_lessons(each.PAGE) for each in (overview, anchors, lime, shap, images, study, lessons, data)]
