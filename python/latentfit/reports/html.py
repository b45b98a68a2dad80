"""A report as HTML: a self-contained page with figures, or a fragment for a notebook."""

from __future__ import annotations

import base64
import importlib.util
import io
import warnings
from html import escape
from importlib.resources import files

from .. import _core
from .content import Figure, Listing, Report, Section, Table

_NO_PLOTS = "The plots are left out, because they need matplotlib: pip install matplotlib"


def report_page(report: Report) -> str:
    with_figures = importlib.util.find_spec("matplotlib") is not None
    if not with_figures:
        warnings.warn(_NO_PLOTS, stacklevel=3)
    footer = f"Made by latentfit {_core.version}. {'' if with_figures else _NO_PLOTS}"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
        f"<title>{escape(report.title)}</title>\n<style>\n{_style()}</style>\n</head>\n"
        f'<body class="latentfit page">\n{_body(report, list(report.sections), with_figures)}\n'
        f"<footer>{escape(footer)}</footer>\n</body>\n</html>\n"
    )


def report_fragment(report: Report) -> str:
    body = _body(report, [s for s in report.sections if not s.detail], with_figures=False)
    # The last two classes stop notebooks from reading dollar signs in names as mathematics.
    classes = "latentfit tex2jax_ignore mathjax_ignore"
    return f'<style>{_style()}</style>\n<div class="{classes}">\n{body}\n</div>'


def _style() -> str:
    return files(__package__).joinpath("report.css").read_text("utf-8")


def _body(report: Report, sections: list[Section], with_figures: bool) -> str:
    findings = "".join(f"<li>{escape(finding)}</li>\n" for finding in report.findings)
    parts = [
        f'<h1>{escape(report.title)}</h1>\n<p class="subtitle">{escape(report.subtitle)}</p>',
        f'<ul class="findings">\n{findings}</ul>' if findings else "",
    ]
    for section in sections:
        items = [
            _item(item) for item in section.items if with_figures or not isinstance(item, Figure)
        ]
        if items:
            parts += [f"<section>\n<h2>{escape(section.title)}</h2>", *items, "</section>"]
    return "\n".join(parts)


def _item(item: str | Table | Figure) -> str:
    if isinstance(item, Listing):
        return f"<pre>{escape(item)}</pre>"
    if isinstance(item, str):
        return f"<p>{escape(item)}</p>"
    return _table(item) if isinstance(item, Table) else _figure(item)


def _table(table: Table) -> str:
    cells = table.cells()

    def row(values: list[str], heading_columns: int) -> str:
        parts = []
        for j, (value, is_text) in enumerate(zip(values, cells.is_text, strict=True)):
            tag = "th" if j < heading_columns else "td"
            kind = ' class="text"' if is_text else ""
            parts.append(f"<{tag}{kind}>{escape(value)}</{tag}>")
        return f"<tr>{''.join(parts)}</tr>\n"

    body = "".join(row(values, cells.label_columns) for values in cells.rows)
    head = row(cells.header, len(cells.header))
    content = (
        f"<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody>\n</table>"
        if body
        else "<p>None.</p>"
    )
    kind = "table long" if len(cells.rows) > 25 else "table"
    title = f"<h3>{escape(table.title)}</h3>"
    return f'<div class="{kind}">\n{title}\n{content}{_note(cells.note)}\n</div>'


def _figure(figure: Figure) -> str:
    import matplotlib
    import matplotlib.figure

    # As an image, a plot's text and identifiers cannot reach the page around it.
    with matplotlib.rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "0"}):
        canvas = matplotlib.figure.Figure(figsize=figure.size, layout="constrained")
        figure.draw(canvas.add_subplot())
        svg = io.BytesIO()
        with warnings.catch_warnings():
            # The browser supplies the glyphs.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            canvas.savefig(svg, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    title, kind = escape(figure.title), "half" if figure.size[0] <= 5 else "full"
    return (
        f'<figure class="{kind}">\n<h3>{title}</h3>\n<img alt="{title}" src="{source}">'
        f"{_note(figure.note)}\n</figure>"
    )


def _note(text: str) -> str:
    return f'\n<p class="note">{escape(text)}</p>' if text else ""
