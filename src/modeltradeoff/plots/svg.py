"""Figures as inline SVG for HTML pages."""

import re
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from modeltradeoff.errors import InputError
from modeltradeoff.plots.rendering import to_bytes
from modeltradeoff.plots.text import to_single_line
from modeltradeoff.plots.theme import FONT, FONT_SIZE, MAX_WIDTH, MIN_FONT_SIZE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RASTER_DPI = 170
_PIXELS_PER_POINT = 96 / 72
# On a wide screen the text grows to about the size of a page's body text.
_MAX_SCALE = 1.25
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_FONT_FAMILY = re.compile(r"font-family:[^;]*;? ?")
_ROOT_STYLE = (
    f"font-family:'{FONT}',Verdana,sans-serif;stroke-linejoin:round;stroke-linecap:butt;"
    "display:block;width:100%;height:auto"
)


def to_inline_svg(figure: Figure, title: str, id_prefix: str) -> str:
    """Return an `<svg>` element that fills its parent's width, with ids that start `id_prefix`."""
    if not re.fullmatch(r"[A-Za-z][\w-]*", id_prefix):
        raise InputError(
            "id_prefix must start with a letter and have only letters, digits, '_' and '-'; "
            f"got {id_prefix!r}"
        )
    root = ElementTree.fromstring(to_bytes(figure, "svg", _RASTER_DPI))
    for element in root.iter():
        # An HTML parser knows the namespaces, and would not resolve prefixes for them.
        element.tag = element.tag.rpartition("}")[2]
        _rewrite_attributes(element, id_prefix)
    for definitions in root.findall("defs[style]"):
        # Its rule for `*` would apply to the whole page.
        root.remove(definitions)
    root.attrib = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": to_single_line(title),
        "style": _ROOT_STYLE,
    }
    return ElementTree.tostring(root, encoding="unicode")


def to_html(figure: Figure, title: str, id_prefix: str) -> str:
    """Return the SVG in a container that scrolls sideways before the text becomes too small."""
    width = figure.get_figwidth() * 72
    min_pixels = min(width, MAX_WIDTH) * _PIXELS_PER_POINT * MIN_FONT_SIZE / FONT_SIZE
    max_pixels = width * _PIXELS_PER_POINT * _MAX_SCALE
    # The classes keep a notebook from typesetting a name such as $x$.
    return (
        '<div class="mt-figure tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f'<div style="min-width:{int(min_pixels)}px;max-width:{int(max_pixels)}px">'
        f"{to_inline_svg(figure, title, id_prefix)}</div></div>"
    )


def _rewrite_attributes(element: ElementTree.Element, id_prefix: str) -> None:
    attributes = element.attrib
    if "id" in attributes:
        element_id = attributes.pop("id")
        if element.tag != "g":
            attributes["id"] = f"{id_prefix}-{element_id}"
    if _XLINK_HREF in attributes:
        attributes["href"] = re.sub("^#", f"#{id_prefix}-", attributes.pop(_XLINK_HREF))
    if "clip-path" in attributes:
        attributes["clip-path"] = attributes["clip-path"].replace("url(#", f"url(#{id_prefix}-")
    if element.tag == "text":
        attributes["style"] = _FONT_FAMILY.sub("", attributes["style"])
    else:
        element.text = None
    element.tail = None
