import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from modeltradeoff.learners import FeatureEncoder, RuleSetClassifier, TreeDiscretizer


@pytest.fixture(scope="session")
def X(loans):
    return loans.iloc[:, :4]


@pytest.fixture(scope="session")
def models(X, loans):
    steps = {
        "logistic": [FeatureEncoder(), StandardScaler(), LogisticRegression()],
        "svm": [FeatureEncoder(), StandardScaler(), LinearSVC()],
        "forest": [FeatureEncoder(), RandomForestClassifier(20, max_depth=6, random_state=0)],
        "rules": [TreeDiscretizer(), RuleSetClassifier(0.005, 0.005)],
    }
    y = loans["B"].map({0: "no", 1: "yes"})
    return {name: make_pipeline(*parts).fit(X, y) for name, parts in steps.items()}
