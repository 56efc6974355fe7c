"""One HTML file that carries Plotly, under a policy that forbids every request."""

import hashlib
import html
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

_PAGE = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
{body}
{scripts}
</body>
</html>
""")

_FIGURE_BODY = Markup("""<h1>{title}</h1><p>{introduction}</p>{controls}<div id="figure"></div>
<script type="application/json" id="specification">{figure}</script>""")

_FIGURE_STYLE = """
body { margin: 0; padding: 1rem 1.5rem; box-sizing: border-box; height: 100vh; display: flex;
  flex-direction: column; font: 15px/1.5 system-ui, sans-serif; color: #1c2733; }
h1, p { margin: 0 0 .5rem; } h1 { font-size: 1.4rem; }
input { font: inherit; padding: .35rem .6rem; max-width: 22rem; }
p button { margin: .1rem .3rem .1rem 0; padding: .2rem .6rem; font: inherit; cursor: pointer; }
#card { margin-top: .5rem; outline: none; }
#figure { flex: 1; min-height: 20rem; }
.on-phone { display: none; }
@media (max-width: 44rem) {
  body { padding: .75rem; font-size: 14px; } h1 { font-size: 1.1rem; }
  input { font-size: 16px; width: 10rem; }
  .on-phone { display: block; }
}
"""

# The buttons are listed because Plotly's default set has one that uploads the chart.
_FIGURE_SCRIPT = """
const figure = document.getElementById("figure");
const specification = JSON.parse(document.getElementById("specification").textContent);
const drawn = Plotly.newPlot(figure, specification.data, specification.layout, {
  responsive: true, scrollZoom: true, displaylogo: false, toImageButtonOptions: {format: "svg"},
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
});
"""


def page(title: str, body: Markup, style: str, scripts: Sequence[str]) -> str:
    """Only Plotly and `scripts` can run. They and `style` must hold none of a user's text."""
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    scripts = [plotly, *scripts]
    digests = (b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
    tags = Markup("".join(f"<script>{script}</script>" for script in scripts))
    return str(
        _PAGE.format(
            policy=Markup(policy), title=title, style=Markup(style), body=body, scripts=tags
        )
    )


def figure_page(
    title: str,
    figure: Mapping[str, Any],
    introduction: str = "",
    controls: Markup | str = "",
    script: str = "",
) -> str:
    """A page filled by one figure, given as plain `{"data": [...], "layout": {...}}`.

    `script` can use `figure` (the element), `specification` and the promise `drawn`. WebGL
    traces cannot be drawn, since they need `eval`.
    """
    body = _FIGURE_BODY.format(
        title=title, introduction=introduction, controls=controls, figure=script_json(figure)
    )
    return page(title, body, _FIGURE_STYLE, [_FIGURE_SCRIPT + script])


def script_json(value: Any) -> Markup:
    """JSON that no name can break out of a `<script>` element from."""
    return htmlsafe_json_dumps(value, separators=(",", ":"), allow_nan=False)


def printable(text: str) -> str:
    """A control character would make a saved SVG unreadable."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def plotly_text(text: object) -> str:
    """Plotly reads tags and links in every label, so a user's text must be escaped."""
    return html.escape(printable(str(text)), quote=False)
