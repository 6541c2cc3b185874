"""The address of a page, which holds the whole view."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlencode

# By path: the name in the navigation.
STEPS = {"models": "Models", "pair": "Pair", "cohorts": "Cohorts", "person": "Person"}


@dataclass(frozen=True)
class Address:
    """A path and its query parameters. docs/explorer.md lists the parameters."""

    path: str
    parameters: Mapping[str, str]

    def __getitem__(self, name: str) -> str:
        return self.parameters.get(name, "")

    def __str__(self) -> str:
        return f"/{self.path}?{urlencode(self.parameters, safe=':')}"

    def get_prefixed(self, prefix: str) -> dict[str, str]:
        """Return the parameters whose names start with `prefix`, by the rest of their names."""
        items = self.parameters.items()
        return {name.removeprefix(prefix): text for name, text in items if name.startswith(prefix)}

    def replace_path(self, path: str) -> Self:
        """Return the address of another step, with the same parameters."""
        return replace(self, path=path)

    def update_parameters(self, changes: Mapping[str, object]) -> Self:
        """Return the address with these parameters set. An empty text removes its parameter."""
        items = {**self.parameters, **changes}.items()
        return replace(self, parameters={name: str(value) for name, value in items if value != ""})

    def remove_prefixed(self, *prefixes: str) -> Self:
        """Return the address without the parameters whose names start with any of `prefixes`."""
        return self.update_parameters(
            {name: "" for name in self.parameters if name.startswith(prefixes)}
        )

    def link_row(self, row_id: str, occurrence: int) -> Self:
        """Return the address of one person. Edits are kept only if they belong to that person."""
        changes = {"row": row_id, "occurrence": str(occurrence) if occurrence > 1 else ""}
        is_same_row = all(self[name] == text for name, text in changes.items())
        address = self if is_same_row else self.remove_prefixed("edit.")
        return address.update_parameters(changes).replace_path("person")
