"""Hashes that make a result out of date when the code or the data behind it changes.

The code behind a job is found by static analysis: its script, and every module of this library
that the script can import, also inside a function. Nothing is imported to find that out.
"""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_PACKAGE_NAME = _PACKAGE_DIRECTORY.name
_STATEMENT_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")


@cache
def hash_code(*sources: Path | str) -> str:
    """Return a hash of the contents of the files that `find_dependencies` gives."""
    digests = sorted(hash_file(path) for path in find_dependencies(*sources))
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]


@cache
def hash_file(path: Path | str) -> str:
    """Return the SHA-256 of a file, or of the files in a directory in the order of their names."""
    if Path(path).is_dir():
        digests = (hash_file(child) for child in sorted(Path(path).iterdir()))
        return hashlib.sha256("".join(digests).encode()).hexdigest()
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_dependencies(*sources: Path | str) -> set[Path]:
    """Return the sources' files, all that they import of this library, and its data files.

    Parameters
    ----------
    *sources : Path or str
        Scripts, notebooks, or the import paths of objects that a job loads by name. An import path
        outside this library is ignored.

    Raises
    ------
    ModuleNotFoundError
        If a module of this library is imported and does not exist.
    """
    pending = [source for source in sources if isinstance(source, Path)]
    for source in sources:
        if isinstance(source, str):
            module, _, name = source.rpartition(".")
            pending.extend(_resolve_import(module, name, "the config"))
    paths: set[Path] = set()
    while pending:
        path = pending.pop()
        if path not in paths:
            paths.add(path)
            pending.extend(_find_direct_dependencies(path))
    return paths


@cache
def _find_direct_dependencies(path: Path) -> tuple[Path, ...]:
    if path.suffix not in (".py", ".ipynb"):
        return ()
    dependencies: list[Path] = []
    for module, name in _iterate_imports(ast.parse(_read_code(path), path).body, path):
        sibling = path.with_name(f"{module}.py")
        if not _is_module(path.parent) and sibling.is_file():  # a script can import its siblings
            dependencies.append(sibling)
        dependencies.extend(_resolve_import(module, name, path))
    if path.name == "__init__.py":
        dependencies.extend(_find_data_files(path.parent))
    return tuple(dependencies)


def _read_code(path: Path) -> str:
    text = path.read_text("utf-8")
    if path.suffix != ".ipynb":
        return text
    cells = json.loads(text)["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def _iterate_imports(nodes: Iterable[ast.AST], path: Path) -> Iterator[tuple[str, str]]:
    """Yield the module and the name of each import that can run; "*" is the whole module."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "*") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = _get_absolute_module(node, path)
            yield from ((module, alias.name) for alias in node.names)
        elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            yield from _iterate_imports(node.orelse, path)
        else:
            for field in _STATEMENT_FIELDS:
                yield from _iterate_imports(getattr(node, field, ()), path)


def _get_absolute_module(node: ast.ImportFrom, path: Path) -> str:
    if not node.level:
        return str(node.module)
    package = path.parents[node.level - 1].relative_to(_PACKAGE_DIRECTORY.parent)
    return ".".join(filter(None, [*package.parts, node.module]))


def _resolve_import(module: str, name: str, importer: Path | str) -> list[Path]:
    """Return this library's files that `from module import name` runs."""
    parts = module.split(".")
    if parts[0] != _PACKAGE_NAME:
        return []
    paths = [_find_module_file(parts[:count], importer) for count in range(1, len(parts) + 1)]
    if paths[-1].name != "__init__.py":
        return paths
    exports = _read_lazy_exports(paths[-1].with_suffix(".pyi"))
    if name == "*" or name in exports:
        for export in exports if name == "*" else [name]:
            paths.extend(_resolve_import(exports[export], export, importer))
    elif name not in _read_code(paths[-1]).split() or _is_module(paths[-1].parent / name):
        paths.extend(_resolve_import(f"{module}.{name}", "*", importer))
    return paths


def _is_module(stem: Path) -> bool:
    return stem.with_suffix(".py").is_file() or (stem / "__init__.py").is_file()


def _find_module_file(parts: list[str], importer: Path | str) -> Path:
    stem = _PACKAGE_DIRECTORY.joinpath(*parts[1:])
    if not _is_module(stem):
        raise ModuleNotFoundError(f"{importer} imports {'.'.join(parts)}, which does not exist")
    return stem / "__init__.py" if (stem / "__init__.py").is_file() else stem.with_suffix(".py")


@cache
def _read_lazy_exports(stub: Path) -> dict[str, str]:
    """Return the module of each name that a package's stub lists for `lazy_loader`."""
    if not stub.is_file():
        return {}
    imports = _iterate_imports(ast.parse(_read_code(stub)).body, stub)
    return {name: module for module, name in imports}


def _find_data_files(package_directory: Path) -> Iterator[Path]:
    """Yield the files, such as templates, in a subpackage's directories that are no packages."""
    if package_directory == _PACKAGE_DIRECTORY:
        return  # an installed copy holds the workflow here, and each job names its own files
    for directory in package_directory.iterdir():
        if directory.is_dir() and directory.name != "__pycache__" and not _is_module(directory):
            files = (path for path in directory.rglob("*") if path.is_file())
            yield from (path for path in files if path.suffix != ".pyc")
