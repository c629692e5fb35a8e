"""Every colour, once. Python names a colour as a CSS variable; the browser resolves it for its scheme."""

#: Name: (light, dark).
PALETTE = {
    "page": ("#f4f5f7", "#111318"),
    "card": ("#ffffff", "#1b1e25"),
    "well": ("#f3f4f6", "#252933"),
    "line": ("#e2e5ea", "#313642"),
    "ink": ("#161a23", "#eceef2"),
    "muted": ("#5d6679", "#a3abbb"),
    "faint": ("#b4bcc9", "#596173"),
    "accent": ("#6741d9", "#a78bfa"),
    "accent-soft": ("#cfc2fa", "#54468c"),
    "accent-wash": ("#f0ebff", "#2c2745"),
    "good": ("#1e7a3c", "#63d187"),
    "warning": ("#a14d00", "#f6b45c"),
    "warning-wash": ("#fff4e2", "#382b17"),
    # Signed effects have their own pair, so that they are never read as classes.
    "positive": ("#d6336c", "#f2709c"),
    "negative": ("#0b8793", "#3cc3cf"),
}

#: After Okabe and Ito's palette for colour-blind readers. Shapes double them.
CLASS_COLORS = [
    ("#dd8500", "#f0a330"),
    ("#0b6fb8", "#4fa8ec"),
    ("#00936b", "#2fc79b"),
    ("#c2639a", "#e394c1"),
    ("#c8480a", "#f2763b"),
    ("#3fa5dc", "#9ad6f7"),
    ("#9a8c00", "#e4d84a"),
    ("#6b7280", "#aab1bd"),
    ("#8a5a33", "#c49468"),
    ("#4b3f9e", "#8f86e0"),
]
CLASS_SHAPES = "■●▲◆▼"

#: Low to high, for a regression's values; the same in both schemes.
VALUE_SCALE = ["#5b3a9e", "#3b6fb0", "#1f9e9a", "#6cc24a", "#f2c511"]
#: Light to heavy, for proximity weights.
WEIGHT_SCALE = ["#f6c945", "#f08a3c", "#d6456e", "#8b35b8"]

CARD, INK, MUTED, FAINT, LINE = "var(--card)", "var(--ink)", "var(--muted)", "var(--faint)", "var(--line)"
ACCENT, ACCENT_SOFT = "var(--accent)", "var(--accent-soft)"
GOOD, WARNING, POSITIVE, NEGATIVE = "var(--good)", "var(--warning)", "var(--positive)", "var(--negative)"

FONT = "Inter, system-ui, sans-serif"

MANTINE_THEME = {
    "primaryColor": "violet",
    "primaryShade": {"light": 8, "dark": 7},
    "fontFamily": FONT,
    "defaultRadius": "md",
    "respectReducedMotion": True,
}


def class_color(index: int) -> str:
    return f"var(--class-{index % len(CLASS_COLORS)})"


def class_shape(index: int) -> str:
    return CLASS_SHAPES[index % len(CLASS_SHAPES)]


def signed_color(value: float) -> str:
    return POSITIVE if value >= 0 else NEGATIVE


def variables(dark: bool = False) -> dict[str, str]:
    pairs = PALETTE | {f"class-{index}": pair for index, pair in enumerate(CLASS_COLORS)}
    scales = {"value-scale": " ".join(VALUE_SCALE), "weight-scale": " ".join(WEIGHT_SCALE)}
    return {name: pair[dark] for name, pair in pairs.items()} | scales


def stylesheet() -> str:
    light, dark = (";".join(f"--{k}:{v}" for k, v in variables(dark).items()) for dark in (False, True))
    return f':root{{{light}}}:root[data-mantine-color-scheme="dark"]{{{dark}}}'
