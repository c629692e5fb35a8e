"""What one request may reach beyond the built-in datasets."""

from dataclasses import dataclass

import flask

from ...datasets.image_scenario import ImageScenario
from ...datasets.scenario import Scenario
from .uploads import Upload, Uploads

COOKIE = "whybox-browser"


@dataclass(frozen=True)
class Visitor:
    #: What the server was started on.
    own: Scenario | None = None
    #: Those of the browser that asks.
    uploads: tuple[Upload, ...] = ()
    #: What the server was started on, where that is images.
    images: ImageScenario | None = None

    @property
    def is_private(self) -> bool:
        return self.own is not None or self.images is not None or bool(self.uploads)

    def upload(self, upload_id: str) -> Upload | None:
        return next((each for each in self.uploads if each.id == upload_id), None)

    def fingerprint(self) -> list[object]:
        """Differs between browsers that have uploads, and changes whenever those do."""
        return [
            [str(each.folder), [record["saved"] for record in each.recipes().values()]]
            for each in self.uploads
        ]


def browser_uploads() -> Uploads | None:
    secret = flask.request.cookies.get(COOKIE)
    return Uploads(secret) if secret else None


def current_visitor() -> Visitor:
    uploads = browser_uploads()
    own, theirs = flask.current_app.extensions["own"], tuple(uploads.all()) if uploads else ()
    return Visitor(None, theirs, own) if isinstance(own, ImageScenario) else Visitor(own, theirs)
