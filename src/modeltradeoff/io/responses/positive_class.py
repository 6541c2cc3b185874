"""Infer which of two class names is the positive one."""

import re

_NEGATIONS = frozenset("no not non none never without didn doesn isn neg negative false -".split())
# Outcomes that a classifier is conventionally built to detect.
_EVENT = re.compile(
    r"fraud(ulent)?|churn(ed|er)?|default(ed|er)?|delinquent|spam|malignant|malicious|phishing"
    r"|anomal(y|ous)|abnormal|defect(ive)?|diseased?|positive|pos"
)


def infer_positive_name(first: str, second: str) -> str | None:
    """Return the name of the positive class, or None if the two names do not settle it.

    The names are in lower case.

    >>> infer_positive_name("churn", "no churn")
    'churn'
    >>> infer_positive_name("fraud", "legit")
    'fraud'
    >>> infer_positive_name("cat", "dog")
    """
    if _is_negation(first, second) != _is_negation(second, first):
        return second if _is_negation(first, second) else first
    events = [name for name in (first, second) if any(map(_EVENT.fullmatch, _split_words(name)))]
    return events[0] if len(events) == 1 else None


def _is_negation(name: str, other: str) -> bool:
    words = _split_words(name)
    if name in _NEGATIONS or _NEGATIONS.intersection(words):
        return True
    return "".join(words).removesuffix("".join(_split_words(other))) in ("no", "not", "non")


def _split_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)
