"""What a column's name says about its role, by convention."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_LABEL_NAME = re.compile(
    r"(?i)y|labels?|target|(ground[\W_]?)?truth|y[\W_]?(true|test|val|valid|obs|actual)"
    r"|(true|actual|gold)[\W_]?(y|label|class|value)"
)
_METADATA_NAME = re.compile(
    r"(?i)((cv|k)[\W_]?)?fold([\W_]?(id|index|no|number))?|split|seed"
    r"|(is|in)[\W_]?(test|train|val)|sample[\W_]?weights?"
)
# Features may have these names too, so they count only beside the models.
_SERIES_NAME = re.compile(r"[A-XZ]|[Mmv]_?\d+")
_STATUS_NAME = re.compile(
    r"(?i)old|new|baseline|candidate|current|incumbent|legacy|prod|production|constant|majority"
)

SCORE_WORDS = frozenset("prob probs proba probability probabilities logit margin score p".split())
_CLASS_WORDS = frozenset(
    "pred preds predict predicted prediction predictions yhat hat decision".split()
)
_OUTPUT_WORDS = (_CLASS_WORDS | SCORE_WORDS) - {"margin", "score", "p", "hat", "decision"}
_ERROR_WORDS = frozenset("correct wrong missed error err residual resid".split())
# Alone, these are also names of features.
_DERIVED_WORDS = _ERROR_WORDS | frozenset(
    "right hit loss confidence latency rank agree disagree diff lower upper std threshold".split()
)
_ALGORITHM_WORDS = frozenset(
    """
    adaboost adb brcg catboost classifier clf cnn corels dtc ebm gbdt gbm glm gnb hgb knn lasso lda
    lgb lgbm lightgbm logreg lstm lsvc mlp ols osdt rbfsvc regressor rf svc svm svr xgb xgboost
    """.split()
)
# These name a model only alone or with each other, unlike in `cart_value` or `model_year`.
_COMMON_ALGORITHM_WORDS = frozenset(
    """
    baseline bayes boost boosting candidate cart challenger champion decision dt dummy ensemble
    forest gam gb gp gradient linear logistic lr model naive nb net neural new nn old random
    regression ridge score scorecard slim tree tuned
    """.split()
)


def split_words(name: str) -> list[str]:
    """Return the lowercase words and numbers of a name such as `rfPred_2`."""
    return [word.lower() for word in _WORD.findall(name)]


def is_label_name(name: str) -> bool:
    """Return whether a name is conventional for the true labels."""
    return bool(_LABEL_NAME.fullmatch(name))


def is_metadata_name(name: str) -> bool:
    """Return whether a name describes the experiment, as `fold` does, and not the row."""
    return bool(_METADATA_NAME.fullmatch(name))


def is_derived_name(name: str, models: Iterable[str]) -> bool:
    """Return whether a name is that of a measure of `models`, as `A_correct` and `error` are."""
    words = set(split_words(name)) - {"is", "abs", "absolute", "squared"}
    model_words = {word for model in models for word in split_words(model)}
    has_source = bool(words & (model_words | _ERROR_WORDS))
    return has_source and bool(words & _DERIVED_WORDS) and words <= _DERIVED_WORDS | model_words


def is_output_name(name: str) -> bool:
    """Return whether a name says that it is a prediction, as `rf_proba` does."""
    return not _OUTPUT_WORDS.isdisjoint(split_words(name))


def is_algorithm_name(name: str) -> bool:
    """Return whether a name is that of a prediction or a learning algorithm, in any variant."""
    words = {word for word in split_words(name) if len(word) > 1 and not word.isdigit()}
    if words & (_ALGORITHM_WORDS | _OUTPUT_WORDS) or name.lower() in _ALGORITHM_WORDS:
        return True
    qualifiers = {"baseline", "candidate", "decision", "net", "new", "old", "score"}
    return words <= _COMMON_ALGORITHM_WORDS and not words <= qualifiers


def is_model_name(name: str) -> bool:
    """Return whether a name is conventional for a model, as `rf`, `B` and `baseline` are."""
    is_series = bool(_SERIES_NAME.fullmatch(get_model_stem(name)))
    return is_series or is_algorithm_name(name) or is_certain_model_name(name) or name == "margin"


def is_certain_model_name(name: str) -> bool:
    """Return whether a name is a model's even among features, unlike `v1` or `rain_probability`."""
    stem = get_model_stem(name) or name
    is_own_output = is_output_name(name) and bool(_SERIES_NAME.fullmatch(stem))
    return is_own_output or is_algorithm_name(stem) or bool(_STATUS_NAME.fullmatch(stem))


def get_name_pattern(name: str) -> str:
    """Return what the names of a series share, such as `A` and `B`, or `risk_v1` and `risk_v2`."""
    return re.sub(r"\d+|^[A-Z]$", "#", name)


def get_model_stem(name: str) -> str:
    """Return a name without its words for the kind of output.

    >>> [get_model_stem(name) for name in ("A_pred", "proba_rf_2", "y_pred", "A_proba_1")]
    ['A', 'rf_2', '', 'A']
    """
    positive_suffix = r"(?i)(prob[a-z]*)[\W_]*(1|yes|true|pos|positive)\W*$"
    return remove_output_words(re.sub(positive_suffix, r"\1", name))


def remove_output_words(name: str) -> str:
    """Return a name without words such as `pred`, but with a suffix that could be a class."""
    output_words = _CLASS_WORDS | SCORE_WORDS | {"class", "label"}
    if output_words.isdisjoint(split_words(name)):
        return name
    output_words |= {"y", "of"}
    stem = _WORD.sub(lambda word: "" if word[0].lower() in output_words else word[0], name)
    return re.sub(r"([\W_])[\W_]+", r"\1", stem).strip(" _-.:()[]")
