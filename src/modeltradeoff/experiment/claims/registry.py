"""The checks that `claims.yaml` can name."""

from collections.abc import Callable, Sequence

from modeltradeoff.config.entries import Claim
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.experiment.claims import performance, regions, similarity
from modeltradeoff.experiment.claims.base import Panel, Reading

_CHECKS: dict[str, Callable[..., Reading]] = {
    name: function
    for module in (performance, regions, similarity)
    for name, function in vars(module).items()
    if name.startswith("check_")
}


def get_check(name: str) -> Callable[..., Reading]:
    """Return the check with this name."""
    if name not in _CHECKS:
        raise make_unknown_name_error("check", name, _CHECKS)
    return _CHECKS[name]


def check_claim(claim: Claim, panels: Sequence[Panel]) -> Reading:
    """Return what the panels show, and whether the claim holds on them."""
    check = get_check(claim.check)
    try:
        return check(panels, **claim.options)
    except InputError as error:
        # A run with fewer models than the paper's still draws the figure.
        return Reading(f"This run lacks what the reading names: {error}.", "cannot be checked")
