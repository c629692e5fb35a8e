"""A report in one HTML file that runs no script and fetches nothing. The browser adds the picture."""

from typing import Any

import jinja2

from ...explainers.formatting import format_number
from ...explainers.result import plain
from ..theme import FONT, stylesheet
from .record import Numbers

#: A longer table starts folded.
OPEN_ROWS = 20

TEMPLATE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{{ numbers.page }} · whybox report</title>
<style>
{{ palette | safe }}
body { max-width: 1040px; margin: auto; padding: 24px 16px; background: var(--page); color: var(--ink); }
body { font: 14px/1.45 {{ font }}; overflow-wrap: anywhere; }
h1 { margin: 0; letter-spacing: -0.015em; }
h2 { margin: 0 0 8px; font-size: 16px; }
section { margin: 14px 0; padding: 16px; border: 1px solid var(--line); border-radius: 11px; }
section { background: var(--card); break-inside: avoid; }
img { display: block; max-width: 100%; margin: auto; }
dl { display: flex; flex-wrap: wrap; gap: 8px 28px; margin: 10px 0; }
dt, th, summary, footer { color: var(--muted); font-size: 12.5px; font-weight: 400; }
dd { margin: 0; font-weight: 600; }
details { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
td, th { padding: 4px 22px 4px 0; border-bottom: 1px solid var(--line); text-align: left; }
p, pre { margin: 0; white-space: pre-wrap; }
</style>
</head>
<body>
{% macro facts(values, is_point=false) %}<dl>{% for name, value in values.items() %}
<div><dt>{{ name if is_point else name.replace("_", " ") }}</dt><dd>{{ value | shown }}</dd></div>
{% endfor %}</dl>{% endmacro %}
<main>
<h1>{{ numbers.page }}</h1>
{{ facts(numbers.about) }}
<section><img id="picture" alt="The stage and the results, as they were on screen"></section>
{% if numbers.point %}<section><h2>The point</h2>{{ facts(numbers.point, true) }}</section>{% endif %}
{% for finding in numbers.findings.values() %}<section>
<h2>{{ finding.title }}</h2>
<p>{{ finding.words }}</p>
{{ facts(finding.summary) }}
{% if finding.table is not none and not finding.table.empty %}
<details{{ " open" if finding.table | length <= open_rows }}><summary>Table</summary><table>
<tr><td></td>{% for column in finding.table.columns %}<th scope="col">{{ column }}</th>{% endfor %}</tr>
{% for item, row in finding.table.to_dict("index").items() %}<tr><th scope="row">{{ item }}</th>
{%- for value in row.values() %}<td>{{ value | shown }}</td>{% endfor %}</tr>
{% endfor %}</table></details>{% endif %}
</section>{% endfor %}
<section><h2>To reproduce these numbers</h2><pre>{{ script }}</pre></section>
</main>
<footer>Made by whybox, from the view {{ numbers.address }}</footer>
</body>
</html>
"""


def report(numbers: Numbers, script: str) -> str:
    templates = jinja2.Environment(autoescape=True)
    templates.filters["shown"] = _shown
    looks = {"palette": stylesheet(), "font": FONT, "open_rows": OPEN_ROWS}
    return templates.from_string(TEMPLATE).render(numbers=numbers, script=script, **looks)


def _shown(value: Any) -> str:
    value = plain(value)
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if value is None else format_number(value) if isinstance(value, float) else str(value)
