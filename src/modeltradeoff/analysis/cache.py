"""A cache of results that several threads can fill."""

from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from typing import Any


class ResultCache:
    """Values by key, each computed at most once. Different keys are computed concurrently."""

    def __init__(self, values: Mapping[Any, Any] | None = None) -> None:
        self.values: dict[Any, Any] = dict(values or {})
        self._locks: dict[Hashable, Lock] = {}

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value of `key`, calling `compute` if there is none yet."""
        with self._locks.setdefault(key, Lock()):
            if key not in self.values:
                self.values[key] = compute()
            return self.values[key]

    def __reduce__(self) -> tuple[type, tuple[dict[Any, Any]]]:
        # Locks can be neither pickled nor copied.
        return type(self), (self.values,)
