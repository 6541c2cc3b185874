"""The learners of meta-models and their grids, for the library and for the workflow.

The `default` grids serve the library and users' datasets. The others are the paper's.
"""

from modeltradeoff.config.models import Grid, ModelEntry

_CORELS_SMALL: Grid = {
    "c": [1e-6, 1e-5, 5e-5, 1e-4, 5e-4, 1e-3],
    "min_support": [1e-6, 1e-5, 5e-5, 1e-4, 5e-4],
}
_BRCG_PENALTIES = [1e-4, 5e-4, 1e-3, 5e-3, 1e-2]
_OSDT_SMALL: Grid = {
    "lamb": [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025],
    "max_depth": [2, 3, 4],
    "max_leaves": [3, 5, 7],
}

META_MODELS = {
    "corels": ModelEntry(
        title="Certifiably optimal rule list",
        estimator="modeltradeoff.learners.RuleListClassifier",
        input="conditions",
        interpretable=True,
        prefer_smaller=True,
        cost=3,
        params={"n_iter": 30_000, "max_card": 2},
        grids={
            "default": {"c": [0.001, 0.005], "min_support": [0.001]},
            "paper": _CORELS_SMALL,
            "large": {"c": [0.025, 0.05, 0.075], "min_support": [0.01, 0.025]},
            "compas": {"c": [1e-12, 1e-9, 1e-6, 1e-3], "min_support": [1e-12, 1e-9, 1e-6, 1e-3]},
        },
    ),
    "brcg": ModelEntry(
        title="Boolean rule set by column generation",
        estimator="modeltradeoff.learners.RuleSetClassifier",
        input="conditions",
        interpretable=True,
        prefer_smaller=True,
        cost=5,
        # Every rule set that the paper shows lists rules for the target, which is the DNF.
        params={"CNF": False, "K": 10, "D": 10, "B": 5},
        grids={
            "default": {"lambda0": [0.0005, 0.003], "lambda1": [0.0005], "iterMax": [30]},
            "paper": {
                "lambda0": _BRCG_PENALTIES,
                "lambda1": _BRCG_PENALTIES,
                "iterMax": [100, 200, 300],
                "eps": [1e-6, 1e-3],
            },
            "compas": {
                "lambda0": [1e-4, 1e-3, 1e-2],
                "lambda1": [1e-4, 1e-3, 1e-2],
                "iterMax": [100],
                "K": [5, 10],
                "D": [5, 10],
                "B": [5, 10],
                "eps": [1e-6, 1e-4, 1e-2],
            },
        },
    ),
    "osdt": ModelEntry(
        title="Optimal sparse decision tree",
        estimator="modeltradeoff.learners.OptimalTreeClassifier",
        input="conditions",
        interpretable=True,
        prefer_smaller=True,
        grids={
            "default": {"lamb": [0.0005, 0.001, 0.005], "max_depth": [2, 3, 4], "max_leaves": [7]},
            "paper": _OSDT_SMALL,
            "large": _OSDT_SMALL | {"lamb": [0.005, 0.01, 0.05]},
            "compas": {"lamb": [1e-9, 1e-6, 1e-3], "max_depth": [3, 4], "max_leaves": [3, 4, 5]},
        },
    ),
    "ebm": ModelEntry(
        title="Explainable boosting machine",
        estimator="interpret.glassbox.ExplainableBoostingClassifier",
        interpretable=True,
        cost=2,
        params={"interactions": 2, "learning_rate": 0.1, "max_rounds": 100},
        grids={
            "default": {"outer_bags": [2]},
            "paper": {
                "inner_bags": [50, 100],
                "outer_bags": [50, 100],
                "feature_types": ["quantile"],
                "max_leaves": [7],
                "min_samples_leaf": [2],
            },
            "compas": {
                "inner_bags": [50, 100],
                "outer_bags": [50, 100],
                "learning_rate": [0.001, 0.01, 0.1],
                "feature_types": ["uniform", "quantile", "rounded_quantile"],
                "interactions": [1, 2],
                "max_rounds": [500],
                "max_leaves": [3, 5, 7],
                "min_samples_leaf": [2],
            },
        },
    ),
}
