"""The HTML that sections are made of. Plain strings are always escaped; `Markup` is not."""

import gzip
import html
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from reindicate.pages import script_json
from reindicate.report.figures.theme import Figure
from reindicate.report.formats import MISSING, WITHHELD, Row, counted

NOTHING = Markup()
_BLANKS = (None, "", MISSING)


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Markup]


@dataclass(frozen=True)
class Column:
    title: str
    value: str | Callable[[Row], Any]
    """A key of the row, or a function of it."""
    show: Callable[[Any], str] | None = None
    """Formats a number, which is then set flush right and sorted by size."""
    order: str | Callable[[Row], float | None] | None = None
    """What the column sorts by, when that is not what it shows."""
    help: str = ""
    style: str = ""
    is_searched: bool | None = None
    """Whether the search box looks for words here. By default, in names and terms."""


def _html(text: object) -> str:
    """As `escape`, without the cost of making `Markup` of each of a report's many cells."""
    return text if isinstance(text, Markup) else html.escape(str(text))


def element(tag: str, *content: str, style: str = "") -> Markup:
    opening = f'{tag} class="{style}"' if style else tag
    return Markup(f"<{opening}>{''.join(map(_html, content))}</{tag}>")


def prose(text: str) -> Markup:
    """Published sentences put a setting or a command between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", _html(text)))


def note(*content: str) -> Markup:
    return element("p", *content, style="note") if any(content) else NOTHING


def part(title: str, *blocks: Markup, explanation: str = "") -> Markup:
    """A titled group, which vanishes when it has nothing to show."""
    if not any(blocks):
        return NOTHING
    return element("div", element("h3", title), note(explanation), *blocks, style="part")


def side_by_side(*blocks: Markup) -> Markup:
    return element("div", *blocks, style="grid") if any(blocks) else NOTHING


def stacked(*blocks: Markup) -> Markup:
    return element("div", *blocks) if any(blocks) else NOTHING


def folded(summary: str, *blocks: Markup) -> Markup:
    return element("details", element("summary", summary), *blocks) if any(blocks) else NOTHING


def facts(pairs: Iterable[tuple[str, str]], style: str = "facts") -> Markup:
    items = (f"<div><dt>{_html(name)}</dt><dd>{_html(value)}</dd></div>" for name, value in pairs)
    return element("dl", Markup("".join(items)), style=style)


def figure(title: str, specification: Figure | None, caption: str = "") -> Markup:
    """The page's script draws it when it first comes into view."""
    if specification is None:
        return NOTHING
    layout = specification["layout"]
    size = f"height:{layout['height']}px;min-width:{layout['meta']['min_width']}px"
    return Markup(
        f'<figure><header><h4>{escape(title)}</h4><button class="save-svg">Save SVG</button>'
        f'</header><div class="scroll"><div class="plot" style="{size}"></div></div>'
        f'<script type="application/json">{script_json(specification)}</script>'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def table(columns: Sequence[Column], rows: Sequence[Row], searchable: str = "") -> Markup:
    """`searchable` is the hint in the search box of a long table. Empty columns are left out."""
    if not rows:
        return NOTHING
    filled = [(column, own) for column in columns if (own := _cells(column, rows))]
    columns, cells = [column for column, _ in filled], [own for _, own in filled]
    head = "".join(
        f'<th scope="col"{_cell_class(column)}{" data-searched" * _is_searched(column)}>'
        f'<button class="sort">{escape(column.title)}</button></th>'
        for column in columns
    )
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    search = (
        f'<p class="tools"><input type="search" placeholder="{escape(searchable)}" '
        f'aria-label="{escape(searchable)}"><output>{counted(len(rows), "row")}</output></p>'
    )
    meanings = [(column.title, column.help) for column in columns if column.help]
    key = folded("What the columns mean", facts(meanings, "meanings")) if meanings else ""
    return Markup(
        f'<div class="table">{search if searchable else ""}<div class="scroll" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>{key}</div>"
    )


def _is_searched(column: Column) -> bool:
    return column.style in ("name", "term") if column.is_searched is None else column.is_searched


def _cell_class(column: Column) -> str:
    style = column.style or ("number" if column.show else "")
    return f' class="{style}"' if style else ""


def _read(source: str | Callable[[Row], Any], rows: Sequence[Row]) -> list[Any]:
    return [row[source] for row in rows] if isinstance(source, str) else list(map(source, rows))


def _cells(column: Column, rows: Sequence[Row]) -> list[str]:
    values = _read(column.value, rows)
    texts = list(map(column.show, values)) if column.show else values
    if all(text in _BLANKS for text in texts):
        return []
    contents = (
        f"<i>{text or MISSING}</i>" if text in _BLANKS or text == WITHHELD else _html(text)
        for text in texts
    )
    style = _cell_class(column)
    if not (column.order or column.show):
        return [f"<td{style}>{content}</td>" for content in contents]
    orders = _read(column.order, rows) if column.order else values
    return [
        f'<td{style} data-order="{"" if order is None else format(order, ".7g")}">{content}</td>'
        for content, order in zip(contents, orders, strict=True)
    ]


def download(text: str, file_name: str, csv: str) -> Markup:
    return Markup(
        f'<button class="save-csv" data-name="{escape(file_name)}">{escape(text)}</button>'
        f'<script type="application/json">{script_json(csv)}</script>'
    )


def panel(anchor: str, *blocks: Markup) -> Markup:
    """Content that a link opens. Compressed, it costs the page no time and little space."""
    packed = gzip.compress("".join(blocks).encode(), compresslevel=4, mtime=0)
    return Markup(
        f'<script type="application/gzip" data-panel="{anchor}">'
        f"{b64encode(packed).decode()}</script>"
    )


def reusable(block: Markup) -> Markup:
    """The part of a panel that other panels can show too, without a copy in the file."""
    return element("div", block, style="reusable")


def copy_from(anchor: str) -> Markup:
    return Markup(f'<div data-copy-from="{anchor}"></div>')


def link(anchor: str | None, text: str) -> Markup:
    return Markup(f'<a href="#{anchor}">{escape(text)}</a>') if anchor else escape(text)
