"""Showing blocks in a notebook, with the metadata from which its page gets a title and contents."""

from IPython.display import display

from modeltradeoff.report.blocks import Block, Section, Title


def display_title(title: str, subtitle: str) -> None:
    """Show the notebook's title."""
    _display_block(Title(title, subtitle), {"title": title, "subtitle": subtitle})


def display_sections(*sections: Section | None) -> None:
    """Show top-level sections. None is skipped."""
    for section in filter(None, sections):
        _display_block(section, {"heading": section.title, "anchor": section.anchor})


def _display_block(block: Block, metadata: dict[str, str]) -> None:
    display({"text/html": block._repr_html_()}, raw=True, metadata=metadata)
