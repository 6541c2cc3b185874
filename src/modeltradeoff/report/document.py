"""Write a report: one HTML page and, if asked, its tables as CSV files."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from tqdm import tqdm

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.io.formats import write_large_table, write_table
from modeltradeoff.io.outputs import OutputDirectory
from modeltradeoff.report.contents import list_section_builders, number_sections
from modeltradeoff.report.file_names import TABLE_FILE_PATTERNS, list_row_files
from modeltradeoff.report.page import render_page
from modeltradeoff.report.summary import describe_scope

_THREAD_COUNT = 2
_LARGE_TABLE_CELLS = 50_000


@dataclass(frozen=True)
class WrittenReport:
    """The page at `path`, and the names of the files beside it that hold individual rows."""

    path: Path
    row_files: tuple[str, ...]


def write_report(
    tradeoff: Tradeoff,
    path: str | Path,
    *,
    title: str,
    tables: bool = False,
    show_rows: bool = False,
    progress: bool = False,
    command: str | None = None,
    inputs: Iterable[str | Path] = (),
    before_publishing: Callable[[], None] | None = None,
) -> WrittenReport:
    """Write the page and its tables, all or none. Only an earlier report's files are replaced.

    Parameters
    ----------
    tradeoff : Tradeoff
        The results.
    path : str or Path
        The page's file.
    title : str
        Its heading.
    tables : bool
        Whether to write the tables beside it.
    show_rows : bool
        Whether the page may show individual rows.
    progress : bool
        Whether to show a progress bar on standard error.
    command : str or None
        What the user ran, for the provenance.
    inputs : iterable of str or Path
        The input files, which are never replaced.
    before_publishing : callable or None
        Called once all files are staged. If it raises, none is published.
    """
    path = Path(path)
    input_hashes = tradeoff.data.input_hashes
    outputs = OutputDirectory(path.parent, path.name, inputs=inputs, input_hashes=input_hashes)
    outputs.check_names(TABLE_FILE_PATTERNS if tables else ())
    builders = list_section_builders(tradeoff, show_rows=show_rows, command=command)
    contents = []
    bodies = []
    writes: dict[str, Future[None]] = {}
    with outputs.stage_files() as staging_directory, _open_thread_pool() as pool:
        # Matplotlib is not thread-safe, so this thread draws while the pool searches and writes.
        futures = [pool.submit(build_section) for build_section in builders]
        bar = tqdm(
            futures, "Comparing", leave=False, disable=not progress, bar_format="{l_bar}{bar}"
        )
        for section in number_sections(future.result() for future in bar):
            for name, table in section.tables() if tables else ():
                file_name = f"{name}.csv"
                write = write_large_table if table.size > _LARGE_TABLE_CELLS else write_table
                writes[file_name] = pool.submit(write, table, staging_directory / file_name)
            contents.append((section.title, section.anchor))
            bodies.append(section.to_html())
        row_files = tuple(name for name in list_row_files(show_rows) if name in writes)
        page = render_page(
            title,
            contents,
            Markup("\n").join(bodies),
            describe_scope(tradeoff),
            table_files=sorted(writes),
            row_files=row_files,
        )
        (staging_directory / path.name).write_text(page, "utf-8", errors="replace")
        for future in writes.values():
            future.result()
        if before_publishing:
            before_publishing()
    return WrittenReport(path, row_files)


@contextmanager
def _open_thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Yield a pool that, after an error or an interrupt, starts none of its queued tasks."""
    pool = ThreadPoolExecutor(_THREAD_COUNT)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
