from sklearn.tree import DecisionTreeClassifier

from modeltradeoff import Counterfactuals
from modeltradeoff.individuals.cohort import aggregate


def test_aggregate_counts_key_features_and_changes(X):
    numbers = X.iloc[:, :3]
    model = DecisionTreeClassifier().fit(numbers, (X["age"] > 40) & (X["debt"] > 0))
    explainer = Counterfactuals(model, numbers)
    rows = numbers[X["age"].between(41, 44) & (X["debt"] > 1.5)][:5]
    assert list(map(set, explainer.key_features(rows)["features"])) == [{"age", "debt"}] * 5
    by_feature, combinations = aggregate(explainer, rows)
    assert by_feature.loc["age"].to_dict() == {"key": 5, "raised": 0, "lowered": 5, "switched": 0}
    assert combinations.to_numpy().tolist() == [["age lowered", 5]]
    assert aggregate(explainer, rows, locked=list(numbers))[1].iloc[0].tolist() == [
        "(none found)",
        5,
    ]
