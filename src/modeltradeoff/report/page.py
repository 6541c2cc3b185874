"""One HTML page that needs no other file."""

from collections.abc import Collection, Sequence
from importlib.metadata import version

from markupsafe import Markup

from modeltradeoff.report.templating import read_stylesheet, render_template


def render_page(
    title: str,
    contents: Sequence[tuple[str, str]],
    body: Markup,
    subtitle: str = "",
    *,
    table_files: Sequence[str] = (),
    row_files: Collection[str] = (),
) -> str:
    """Return the page around `body`.

    Parameters
    ----------
    title, subtitle : str
        The heading, and the line under it.
    contents : sequence of (str, str)
        Each heading in `body`, with its anchor.
    body : Markup
        The rendered sections.
    table_files : sequence of str
        The files beside the page that it links to.
    row_files : collection of str
        Those of them that hold individual rows.
    """
    page = render_template(
        "page.html",
        title=title,
        subtitle=subtitle,
        contents=contents,
        body=body,
        table_files=table_files,
        row_files=row_files,
        stylesheet=read_stylesheet(),
        version=version("modeltradeoff"),
    )
    return str(page)
