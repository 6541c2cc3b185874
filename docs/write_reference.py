"""Write docs/api.md from the docstrings. Run: python docs/write_reference.py"""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from numpydoc.docscrape import NumpyDocString

import modeltradeoff
from modeltradeoff import learners
from modeltradeoff.individuals.cohort import aggregate
from modeltradeoff.report.check import CheckReport
from modeltradeoff.report.recommendation import RecommendationReport
from modeltradeoff.views.view import View

REFERENCE_PATH = Path(__file__).with_name("api.md")
HEADER = """# API reference

Generated from the docstrings by `python docs/write_reference.py`. [Python](python.md) has examples.
"""


def list_public_objects() -> Iterator[tuple[str, Callable[..., object]]]:
    """Yield each class and function that users reach, and each class's own public methods."""
    objects = {name: getattr(modeltradeoff, name) for name in modeltradeoff.__all__}
    objects |= {item.__name__: item for item in (View, RecommendationReport, CheckReport)}
    objects["individuals.cohort.aggregate"] = aggregate
    objects |= {f"learners.{name}": getattr(learners, name) for name in learners.__all__}
    for name, public_object in objects.items():
        yield name, public_object
        if not inspect.isclass(public_object):
            continue
        for method_name, method in inspect.getmembers(public_object, inspect.isroutine):
            is_defined_here = (getattr(method, "__module__", None) or "").startswith(
                "modeltradeoff"
            )
            if is_defined_here and not method_name.startswith("_"):
                yield f"{name}.{method_name}", method


def format_reference() -> str:
    """Return the page."""
    return "\n".join([HEADER, *(format_entry(*entry) for entry in list_public_objects())])


def format_entry(name: str, public_object: Callable[..., object]) -> str:
    docstring = NumpyDocString(inspect.getdoc(public_object) or "")
    is_method = inspect.isroutine(public_object) and "." in public_object.__qualname__
    lines = [f"{'###' if is_method else '##'} `{name}`", "", " ".join(docstring["Summary"]), ""]
    if docstring["Extended Summary"]:
        lines += [*docstring["Extended Summary"], ""]
    for section in ("Parameters", "Attributes", "Returns"):
        if docstring[section]:
            lines += [f"| {section.lower()} | type | meaning |", "|---|---|---|"]
            for entry in docstring[section]:
                cells = (entry.name and f"`{entry.name}`", entry.type, " ".join(entry.desc))
                lines.append(f"| {' | '.join(re.sub(r'\|', r'\\|', cell) for cell in cells)} |")
            lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    REFERENCE_PATH.write_text(format_reference(), "utf-8")
