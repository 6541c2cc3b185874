"""One request: its address resolved against a workspace."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from time import perf_counter

from modeltradeoff.analysis.cohorts import CohortSpec
from modeltradeoff.analysis.joint import validate_pair
from modeltradeoff.analysis.what_if import parse_number
from modeltradeoff.errors import InputError
from modeltradeoff.explorer.address import Address
from modeltradeoff.explorer.workspace import CohortRows, Settings, Workspace
from modeltradeoff.report.wording import format_list

# After a search that took longer, the page is sent before the next one starts.
_MAX_LOOKUP_SECONDS = 0.05


class Page:
    """The settings and the pair that an address names.

    A parameter that cannot be used adds a message to `errors`, and its default is shown.

    Parameters
    ----------
    workspace : Workspace
        The dataset.
    address : Address
        The requested view. The attribute `address` also names the defaults that were chosen.
    may_search : bool
        Whether to run searches, up to the first slow one. One that is not run sets `is_pending`:
        the browser then shows a spinner and repeats the request, so results appear one by one.
    """

    def __init__(self, workspace: Workspace, address: Address, *, may_search: bool) -> None:
        self.workspace = workspace
        self._may_search = may_search
        self.is_pending = False
        self.errors: list[str] = []
        self.is_swapped = bool(address["swapped"])
        self.address = address.update_parameters({"swapped": ""})
        self.settings = self._resolve_settings()
        self.tradeoff = workspace.get_tradeoff(self.settings)
        self.pair_tradeoff = workspace.get_pair_tradeoff(
            self.settings.thresholds, self.settings.metric
        )
        self.test = self.tradeoff.data.test
        self.a, self.b = self._resolve_pair()
        self.address = self.address.update_parameters({"a": self.a, "b": self.b})

    @property
    def pair(self) -> tuple[str, str]:
        return self.a, self.b

    def make_link(self, **changes: object) -> Address:
        """Return this page's address with other parameters."""
        return self.address.update_parameters(changes)

    def make_row_link(self, row_index: int) -> Address:
        """Return the address of the person at an integer index."""
        row_ids = self.workspace.row_ids
        return self.address.link_row(row_ids.texts[row_index], int(row_ids.occurrences[row_index]))

    def get_cohort(self, spec: CohortSpec) -> CohortRows:
        """Return a cohort's rows under this page's thresholds."""
        return self.workspace.get_cohort(self.settings.thresholds, spec)

    def run_search[T](
        self, key: Hashable, search: Callable[[], T], *, is_required: bool = False
    ) -> T | None:
        """Return the result of a slow call, or None if it is pending or raised `InputError`.

        `key` must hold all that the result depends on, apart from the thresholds. A search that
        `is_required` is never left pending.
        """
        slot = self.workspace.get_search_slot((self.settings.thresholds, key))
        if not slot and not self._may_search and not is_required:
            self.is_pending = True
            return None
        if not slot:
            start = perf_counter()
            try:
                slot.append(search())
            except InputError as error:
                slot.append(error)
            self._may_search &= perf_counter() - start < _MAX_LOOKUP_SECONDS
        if isinstance(slot[0], InputError):
            self._add_error(slot[0])
            return None
        return slot[0]

    def is_fitted(self, model: str) -> bool:
        """Return whether `model` can be called on new rows."""
        return model in self.tradeoff.data.estimators

    def describe_unfitted_models(self) -> str:
        """Return why the pair's models cannot both be called, or an empty text if they can."""
        models = [model for model in self.pair if not self.is_fitted(model)]
        if not models:
            return ""
        if any(model in self.workspace.unloaded_models for model in models):
            return (
                f"Counterfactuals and edits need {format_list(models)} loaded. A model file can "
                "run code, so only those from your own runs of this release are. If you trust "
                "these, start the explorer with --trust-models."
            )
        return (
            "Counterfactuals and edits need the fitted models, and this directory has only the "
            f"predictions of {format_list(models)}."
        )

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Add the message of an `InputError` to `errors`, and go on."""
        try:
            yield
        except InputError as error:
            self._add_error(error)

    def _add_error(self, error: InputError) -> None:
        if str(error) not in self.errors:
            self.errors.append(str(error))

    def _resolve_settings(self) -> Settings:
        address = self.address
        thresholds = []
        for model, text in sorted(address.get_prefixed("threshold.").items()):
            with self.report_errors():
                threshold = (model, parse_number("threshold", text))
                self.workspace.stored.data.apply_thresholds(dict([threshold]))
                thresholds.append(threshold)
        settings = Settings(tuple(thresholds))
        with self.report_errors():
            self.workspace.get_pair_tradeoff(settings.thresholds, address["metric"] or None)
            settings = Settings(settings.thresholds, address["metric"] or None)
        if address["margin"]:
            with self.report_errors():
                margin = parse_number("margin", address["margin"])
                candidate = Settings(settings.thresholds, settings.metric, margin)
                self.workspace.get_tradeoff(candidate)
                settings = candidate
        return settings

    def _resolve_pair(self) -> tuple[str, str]:
        stored = self.workspace.stored
        ranking = [stored.reference, *stored.rivals, *stored.ties.table.index]

        def choose_other(model: str) -> str:
            return next(other for other in ranking if other != model)

        a = self.address["a"] or choose_other(self.address["b"])
        b = self.address["b"] or choose_other(a)
        with self.report_errors():
            validate_pair(self.test, a, b)
            return a, b
        a = a if a in self.test.models else ranking[0]
        return a, choose_other(a)
