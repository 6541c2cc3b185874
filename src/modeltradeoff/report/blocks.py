"""The parts of a report. Each renders as HTML, and prints within a terminal's width."""

import base64
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote

import pandas as pd
from markupsafe import Markup

from modeltradeoff.report.cells import describe_columns, format_cells
from modeltradeoff.report.templating import read_stylesheet, render_macro
from modeltradeoff.report.terminal import format_text_table, wrap_text
from modeltradeoff.views.view import View

_MAX_NARROW_COLUMNS = 3
_PNG_WIDTH_BYTES = slice(16, 20)
# A figure saved at 200 dpi then has text of the same size as an inline one.
_CSS_PIXELS_PER_PIXEL = 0.6


class Block(ABC):
    """A part of a report. All text that it is given is escaped. It shows itself in a notebook."""

    @abstractmethod
    def to_html(self, level: int = 2) -> Markup:
        """Return the block as HTML, in which a heading has this `level`."""

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield the name and the frame of each named table behind the block."""
        return iter(())

    def number_figures(self, numbers: Iterator[int]) -> Self:
        """Return the block with the next of `numbers` on each of its charts."""
        return self

    def _repr_html_(self) -> str:
        return str(render_macro("render_notebook_output", read_stylesheet(), self.to_html()))


@dataclass(frozen=True)
class Text(Block):
    """A paragraph.

    A "lead" is a headline and a "warning" a doubtful one. A "caution" qualifies what is near it,
    and a "note" is small print.
    """

    text: str
    style: Literal["plain", "lead", "warning", "caution", "note"] = "plain"

    def to_html(self, level: int = 2) -> Markup:
        return render_macro("render_text", self.text, self.style)

    def __str__(self) -> str:
        return wrap_text(self.text)


@dataclass(frozen=True)
class Title(Block):
    """The top of a notebook."""

    text: str
    subtitle: str = ""

    def to_html(self, level: int = 2) -> Markup:
        return render_macro("render_title", self.text, self.subtitle)


@dataclass(frozen=True)
class Rules(Block):
    """Text whose lines and indentation matter."""

    text: str

    def to_html(self, level: int = 2) -> Markup:
        return render_macro("render_rules", self.text)

    def __str__(self) -> str:
        lines = self.text.splitlines()
        return "\n".join(
            wrap_text(line.lstrip(), line.removesuffix(line.lstrip())) for line in lines
        )


@dataclass(frozen=True)
class Bullets(Block):
    """A list of sentences."""

    sentences: Sequence[str]

    def to_html(self, level: int = 2) -> Markup:
        return render_macro("render_bullets", self.sentences)

    def __str__(self) -> str:
        return "\n".join(wrap_text(sentence, prefix="- ") for sentence in self.sentences)


@dataclass(frozen=True)
class Definitions(Block):
    """Terms, each beside its paragraphs or, if `is_stacked`, above them."""

    entries: Mapping[str, Sequence[str]]
    is_stacked: bool = False

    def to_html(self, level: int = 2) -> Markup:
        return render_macro("render_definitions", self.entries, self.is_stacked)

    def __str__(self) -> str:
        entries = self.entries.items()
        return "\n".join(f"{wrap_text(term)}:\n{Bullets(texts)}" for term, texts in entries)


@dataclass(frozen=True)
class Links(Block):
    """A list of links, from their text to paths relative to the page."""

    targets: Mapping[str, str]

    def to_html(self, level: int = 2) -> Markup:
        urls = {text: quote(path, safe="/#") for text, path in self.targets.items()}
        return render_macro("render_links", urls)

    def __str__(self) -> str:
        return str(Bullets([f"{text}: {path}" for text, path in self.targets.items()]))


@dataclass(frozen=True, eq=False)
class Table(Block):
    """A frame. Its index is shown if it has a name, and an undefined cell is a dash.

    Attributes
    ----------
    formats : mapping from str to str
        A format specification by column, such as ".1%".
    name : str
        The stem of its CSV file, which holds every row. Without one it has no file.
    row_styles : mapping from int to str
        "highlight" or "muted", by row index.
    """

    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    name: str = ""
    max_rows: int = 60
    row_styles: Mapping[int, Literal["highlight", "muted"]] = field(default_factory=dict)

    def to_html(self, level: int = 2) -> Markup:
        header, *rows = format_cells(self.frame.head(self.max_rows), self.formats)
        is_wide = len(header) > _MAX_NARROW_COLUMNS
        columns = describe_columns(header, rows)
        return render_macro("render_table", columns, rows, self.row_styles, is_wide, self._caption)

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.name:
            yield self.name, self.frame

    def __str__(self) -> str:
        header, *rows = format_cells(self.frame.head(self.max_rows), self.formats)
        return f"{format_text_table(header, rows)}\n\n{wrap_text(self._caption)}".rstrip()

    @property
    def _caption(self) -> str:
        if len(self.frame) <= self.max_rows:
            return self.caption
        return f"{self.caption} The first {self.max_rows:,} of {len(self.frame):,} rows are shown."


@dataclass(frozen=True, eq=False)
class Attachment(Block):
    """A frame that is not shown, and is only written to the CSV file with the stem `name`."""

    frame: pd.DataFrame
    name: str

    def to_html(self, level: int = 2) -> Markup:
        return Markup()

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield self.name, self.frame

    def __str__(self) -> str:
        return ""


@dataclass(frozen=True, eq=False)
class Chart(Block):
    """A view's figure, over its title, a `caption` and its notes. `name` is as for `Table`."""

    view: View
    caption: str = ""
    name: str = ""
    number: int | None = None

    def to_html(self, level: int = 2) -> Markup:
        title = self.view.title
        id_prefix = None
        if self.number is not None:
            title = f"Figure {self.number}. {title}"
            id_prefix = f"figure-{self.number}"
        caption = " ".join([self.caption, *self.view.notes]).strip()
        return render_macro("render_chart", Markup(self.view.to_html(id_prefix)), title, caption)

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.name:
            yield self.name, self.view.table

    def number_figures(self, numbers: Iterator[int]) -> Self:
        return replace(self, number=next(numbers))

    def __str__(self) -> str:
        table = Table(self.view.table, " ".join(self.view.notes), max_rows=30)
        return f"{wrap_text(self.view.title)}\n{table}"


@dataclass(frozen=True)
class Image(Block):
    """An existing PNG file, embedded in the page."""

    path: str | Path
    caption: str = ""
    title: str = ""

    def to_html(self, level: int = 2) -> Markup:
        png = Path(self.path).read_bytes()
        width = round(int.from_bytes(png[_PNG_WIDTH_BYTES]) * _CSS_PIXELS_PER_PIXEL)
        png_base64 = base64.b64encode(png).decode()
        return render_macro("render_image", png_base64, width, self.title, self.caption)

    def __str__(self) -> str:
        return wrap_text(f"[{self.path}] {self.title} {self.caption}")


@dataclass(frozen=True, eq=False, repr=False)
class Section(Block):
    """A heading and its blocks. It prints as text, and a notebook shows it as HTML.

    Parameters
    ----------
    title : str
        The heading. A section within a section gets a smaller one, and "" gives none.
    blocks : sequence of Block, str, DataFrame or View
        The content. A string, a frame or a view stands for the block that shows it.
    folded : bool, default=False
        Whether the content is hidden on screen until the heading is clicked.

    Examples
    --------
    >>> print(Section("Findings", ["A <b> stays text."]).to_html())
    <section id="findings"><h2>Findings</h2><p class="plain">A &lt;b&gt; stays text.</p></section>
    """

    title: str
    blocks: Sequence[Block | str | pd.DataFrame | View]
    folded: bool = False

    @property
    def anchor(self) -> str:
        """The id of a top-level section's element."""
        return to_slug(self.title)

    @property
    def parts(self) -> list[Block]:
        """The content as blocks."""
        return [_to_block(block) for block in self.blocks]

    def to_html(self, level: int = 2) -> Markup:
        """Render the section.

        Parameters
        ----------
        level : int, default=2
            The level of its heading.

        Returns
        -------
        markupsafe.Markup
            HTML without a stylesheet.
        """
        parts = [part.to_html(level + 1 if self.title else level) for part in self.parts]
        heading = self.title, self.anchor, min(level, 6)
        return render_macro("render_section", *heading, self.folded, parts)

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """List the tables behind the section.

        Yields
        ------
        tuple of (str, DataFrame)
            Each table's name, and all of its rows.
        """
        for part in self.parts:
            yield from part.tables()

    def number_figures(self, numbers: Iterator[int]) -> Self:
        """Number the figures in reading order.

        Parameters
        ----------
        numbers : iterator of int
            The unused numbers, such as `itertools.count(1)`.

        Returns
        -------
        Section
            A copy with numbered figures.
        """
        return replace(self, blocks=[part.number_figures(numbers) for part in self.parts])

    def __repr__(self) -> str:
        title = wrap_text(self.title)
        heading = title and f"{title}\n{'=' * max(map(len, title.splitlines()))}"
        return "\n\n".join(filter(None, [heading, *map(str, self.parts)]))


def to_slug(text: str) -> str:
    """Return `text` as a safe anchor or file name."""
    return re.sub(r"\W+", "_", text.lower()).strip("_")


def _to_block(block: Block | str | pd.DataFrame | View) -> Block:
    if isinstance(block, str):
        return Text(block)
    if isinstance(block, pd.DataFrame):
        return Table(block)
    return block if isinstance(block, Block) else Chart(block)
