"""What the URL can ask of the LIME page, and the controls that ask it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, cast

from dash import html

from ....explainers.lime import COURSE, LimeSettings
from ....explainers.lime.settings import Sampler
from ... import controls
from ...choices import seed_control
from ...query import Query, number_param, text_param, whole_param
from ...subject import Subject
from ...view import View
from ...widgets import action, attributes, note, term

#: The kernel's width, in doublings of the one that the dataset opens with: (least, most, step).
ZOOM_SPAN = (-3.0, 2.0, 0.125)
SAMPLE_COUNTS = (32, 64, 128, 256, 500, 1024, 2048, 4096, 8192, 16384)
RIDGES = (0.0, 0.1, 1.0, 10.0, 100.0, 1000.0)

SAMPLER = text_param("sampler", "dataset")
ZOOM = number_param("kernel", *ZOOM_SPAN[:2], "dataset")
SAMPLES = whole_param("draws", SAMPLE_COUNTS[0], SAMPLE_COUNTS[-1], "dataset")
NOISE = number_param("noise", 0.01, 3, "dataset")
RIDGE = number_param("ridge", 0, 1e6, "dataset")
KEEP = whole_param("keep", 1, 10**4, "dataset")
LABELS = text_param("labels", "dataset")
CLASS = text_param("lime_class", "dataset")
PER = text_param("per")
TRUST = text_param("trust")
COLOURING = text_param("colour_by")

SAMPLERS = {"gaussian": "Gaussian", "quartile": "Quartile"}
TRUST_VIEWS = {"kernel": "Kernel", "widths": "Widths", "errors": "Errors", "seeds": "Seeds"}
COLOURINGS = {"answers": "Answers", "proximity": "Proximity", "errors": "Errors"}
PER_UNITS = {"sd": "Std. deviation", "raw": "Raw unit"}


@dataclass(frozen=True)
class Options:
    #: With the kernel's width as the dataset opens; `zoom` then scales it.
    settings: LimeSettings
    zoom: float
    #: The class explained; None for the predicted one.
    label: Hashable | None
    per_raw_unit: bool
    trust: str
    colouring: str


def opening_settings(subject: Subject) -> LimeSettings:
    """On a line or a plane, the default kernel would take in the whole stage and show nothing local."""
    if subject.scenario.dataset.key == "blobs":
        return COURSE
    features = subject.box.features
    if len(features) > 2 or any(feature.is_categorical for feature in features):
        return LimeSettings()
    # So narrow a kernel leaves little weight, of which the usual ridge would take 6% off every slope.
    return LimeSettings(samples=1024, noise=0.5, kernel_width=0.4 if len(features) == 2 else 0.3, ridge=0.1)


def read_options(query: Query, subject: Subject) -> Options:
    opening, classes = opening_settings(subject), subject.box.classes
    sampler = cast(Sampler, query.read(SAMPLER, opening.sampler, SAMPLERS))
    labels = (
        query.read(LABELS, "hard" if opening.hard_labels else "soft", ["soft", "hard"]) if classes else ""
    )
    settings = replace(
        opening,
        sampler=sampler,
        samples=query.read(SAMPLES, opening.samples),
        kernel_width=opening.kernel_width if sampler == "gaussian" else None,
        noise=query.read(NOISE, opening.noise),
        ridge=query.read(RIDGE, opening.ridge),
        max_features=query.read(KEEP, 0) or None,
        hard_labels=labels == "hard",
    )
    by_name = {str(label): label for label in classes}
    trust = query.read(TRUST, "kernel", TRUST_VIEWS)
    colouring = "errors" if trust == "errors" else "proximity" if opening == COURSE else "answers"
    return Options(
        settings=settings,
        zoom=query.read(ZOOM, 0.0),
        label=by_name.get(query.read(CLASS, "", by_name)) if classes else None,
        per_raw_unit=query.read(PER, "sd", PER_UNITS) == "raw",
        trust=trust,
        colouring=query.read(COLOURING, colouring, COLOURINGS),
    )


def draw_controls(view: View, subject: Subject, options: Options) -> None:
    settings = options.settings
    sampler = term(
        "Sampler",
        "Gaussian adds noise to the point, so a weight is a slope. Quartile draws real values of each "
        "column, so a weight is the effect of being in the point's quartile.",
    )
    samples = term("Samples", "How many perturbed points the model is asked about.")
    view.slot(
        "settings",
        controls.segmented(SAMPLER, sampler, settings.sampler, SAMPLERS),
        _width_control(options.zoom),
        _number_choice(SAMPLES, samples, settings.samples, SAMPLE_COUNTS),
        _labels_control(subject, settings),
        _opening_note(subject, options),
    )
    view.slot("more-settings", *_more_controls(subject, options))
    view.slot("stage-tabs", controls.segmented(COLOURING, None, options.colouring, COLOURINGS, quiet=True))


def _width_control(zoom: float) -> Any:
    label = term("Kernel width σ", "A sample at distance D from the point gets the weight exp(−D²/σ²).")
    typed = html.Span(
        id="kernel-value",
        contentEditable="plaintext-only",
        role="textbox",
        **attributes(aria_label="Kernel width, as a number"),
    )
    return html.Div(
        controls.slider(ZOOM, label, zoom, ZOOM_SPAN, shown=cast(str, [typed]), live=True), id="kernel-field"
    )


def _number_choice(param: Any, label: Any, value: float, usual: tuple[float, ...]) -> Any:
    options = {f"{each:g}": f"{each:,g}" for each in sorted({*usual, value})}
    return controls.select(param, label, f"{value:g}", options, size="xs", className="beside-label")


def _labels_control(subject: Subject, settings: LimeSettings) -> Any:
    if not subject.box.classes:
        return None
    label = term(
        "Fit to", "The model's graded answers, or only whether it predicts the class (1) or not (0)."
    )
    graded = "Probabilities" if subject.target.unit == "probability" else "Scores"
    choices = {"soft": graded, "hard": "Hard labels"}
    return controls.segmented(LABELS, label, "hard" if settings.hard_labels else "soft", choices)


def _more_controls(subject: Subject, options: Options) -> list[Any]:
    settings, box = options.settings, subject.box
    fields = []
    if box.classes:
        names = {str(label): str(label) for label in box.classes}
        chosen = "" if options.label is None else str(options.label)
        blank: dict[str, Any] = {"placeholder": "The predicted one", "clearable": True}
        fields.append(controls.select(CLASS, "Class explained", chosen, names, size="xs", **blank))
    if settings.sampler == "gaussian":
        spread, span = (
            ("spread", (0.05, 3, 0.05)) if settings.spread == "sd" else ("range", (0.01, 0.5, 0.01))
        )
        noise = term(
            "Noise",
            "How far the samples scatter, in units of each column's spread. On a skewed column that is the "
            "spread of the rows around the point.",
        )
        fields.append(
            controls.slider(NOISE, noise, settings.noise, span, shown=f"{settings.noise:g} × {spread}")
        )
    ridge = term("Ridge strength α", "A penalty that pulls the weights towards zero.")
    fields.append(_number_choice(RIDGE, ridge, settings.ridge, RIDGES))
    if (features := len(box.features)) > 1:
        keep = term(
            "Features kept", "Only so many get a weight, chosen one by one for improving the fit most."
        )
        fields.append(
            controls.slider(KEEP, keep, min(settings.max_features or features, features), (1, features, 1))
        )
    if settings.sampler == "gaussian":
        fields.append(
            controls.segmented(PER, "Weights per", "raw" if options.per_raw_unit else "sd", PER_UNITS)
        )
    return [*fields, seed_control(subject)]


def _opening_note(subject: Subject, options: Options) -> Any:
    opening = opening_settings(subject)
    if options.settings != opening or options.zoom:
        cleared = {param.name: None for param in (SAMPLER, ZOOM, SAMPLES, NOISE, RIDGE, KEEP, LABELS)}
        return note(
            action(
                "Back to the course's settings" if opening == COURSE else "Reset these settings",
                cleared,
                look="link",
            )
        )
    meaning = (
        "500 samples with noise of 0.1 × each range, distances and ridge in raw units, σ the standard "
        "deviation of the distances, and hard labels."
    )
    return note(term("The course's settings", meaning)) if opening == COURSE else None
