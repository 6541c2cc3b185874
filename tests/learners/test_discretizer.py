import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from modeltradeoff.errors import InputError
from modeltradeoff.learners import TreeDiscretizer


@pytest.mark.parametrize("seed", range(30))
def test_conditions_equal_scikit_learn_splits(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 1)).round(1 + seed % 2 * 3)
    values = np.sin(2 * X[:, 0]) + rng.normal(size=400)
    y = [values > 0, np.digitize(values, [-1, 0, 1]), values][seed % 3]
    weights = rng.integers(0, 4, 400) if seed % 5 == 0 else np.ones(400, dtype=int)
    tree_type = DecisionTreeRegressor if seed % 3 == 2 else DecisionTreeClassifier
    repeated = X.repeat(weights, axis=0)
    tree = tree_type(max_leaf_nodes=10, min_samples_leaf=0.05).fit(repeated, y.repeat(weights))
    expected = repeated <= np.sort(tree.tree_.threshold[tree.tree_.feature == 0])
    actual = TreeDiscretizer().fit(X, y, weights).transform(repeated)
    np.testing.assert_array_equal(actual, expected)


def test_ordered_category_is_split_in_level_order():
    levels = ["none", "low", "medium", "high", "extreme"]
    X = pd.DataFrame({"risk": pd.Categorical([*levels, None] * 20, levels, ordered=True)})
    y = X["risk"] <= "low"
    conditions = TreeDiscretizer().fit_transform(X, y)
    assert conditions["risk ≤ low"].tolist() == y.tolist()


def test_missing_values_get_a_condition():
    X = pd.DataFrame({"age": [20, 30, np.nan, np.nan]})
    actual = TreeDiscretizer().fit_transform(X, [0, 1, 1, 1]).to_dict("list")
    assert actual == {"age is missing": [0, 0, 1, 1], "age ≤ 25": [1, 0, 0, 0]}


@pytest.mark.parametrize("parameters", [{"max_leaf_nodes": 1}, {"min_samples_leaf": -1}])
def test_invalid_parameter_raises(parameters):
    with pytest.raises(InputError, match=f"{next(iter(parameters))} must be"):
        TreeDiscretizer(**parameters).fit([[0], [2]], [0, 1])
