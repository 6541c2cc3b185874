"""The order of a report, for the command, Python and the notebooks alike."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.affected import build_affected_section
from modeltradeoff.report.blocks import Section
from modeltradeoff.report.differences import build_differences_section
from modeltradeoff.report.method import build_method_section
from modeltradeoff.report.paper_views import build_paper_views_section
from modeltradeoff.report.performance import build_performance_section
from modeltradeoff.report.summary import build_summary_section

type SectionBuilder = Callable[[], Section | None]


def build_report_sections(
    tradeoff: Tradeoff,
    *,
    show_rows: bool = False,
    cases: Section | None = None,
    extra_sections: Sequence[Section | None] = (),
    command: str | None = None,
) -> list[Section]:
    """Return the sections of a report in order, with numbered figures.

    Parameters
    ----------
    tradeoff : Tradeoff
        The results.
    show_rows : bool
        Whether individual rows may be shown. `cases` implies it.
    cases : Section or None
        Worked cases, which follow the section on who is affected.
    extra_sections : sequence of Section or None
        Sections that go before the method. None is skipped.
    command : str or None
        What the user ran, for the provenance.
    """
    builders = list_section_builders(
        tradeoff, show_rows=show_rows, cases=cases, extra_sections=extra_sections, command=command
    )
    return list(number_sections(build_section() for build_section in builders))


def list_section_builders(
    tradeoff: Tradeoff,
    *,
    show_rows: bool = False,
    cases: Section | None = None,
    extra_sections: Sequence[Section | None] = (),
    command: str | None = None,
) -> list[SectionBuilder]:
    """Return a function for each section of `build_report_sections`. They can run concurrently."""
    show_rows = show_rows or cases is not None
    return [
        partial(build_summary_section, tradeoff, has_details=True),
        partial(build_differences_section, tradeoff),
        partial(build_affected_section, tradeoff, show_rows=show_rows),
        partial(_get_section, cases),
        partial(build_performance_section, tradeoff),
        partial(build_paper_views_section, tradeoff, show_rows=show_rows),
        *(partial(_get_section, section) for section in extra_sections),
        partial(build_method_section, tradeoff, show_rows=show_rows, command=command),
    ]


def number_sections(sections: Iterable[Section | None]) -> Iterator[Section]:
    """Yield the sections that exist, with their figures numbered from 1."""
    numbers = itertools.count(1)
    for section in filter(None, sections):
        yield section.number_figures(numbers)


def _get_section(section: Section | None) -> Section | None:
    return section
