"""The Jinja environment in which all of a report's HTML is rendered."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATE_DIRECTORY),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render_template(name: str, /, **variables: object) -> Markup:
    """Render a file of `TEMPLATE_DIRECTORY`. All text in `variables` is escaped."""
    return Markup(_ENVIRONMENT.get_template(name).render(variables))


def render_macro(name: str, /, *arguments: object) -> Markup:
    """Render a macro of `blocks.html`. All text in `arguments` is escaped."""
    return Markup(getattr(_ENVIRONMENT.get_template("blocks.html").module, name)(*arguments))


@cache
def read_stylesheet() -> Markup:
    """Return the CSS of all blocks. It applies only inside an element of class `mt`."""
    return Markup((TEMPLATE_DIRECTORY / "blocks.css").read_text("utf-8"))
