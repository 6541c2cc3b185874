"""Linear regressions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from modeltradeoff.config.models import Params
from modeltradeoff.tuning.evaluators.base import (
    CandidateEvaluator,
    Evaluation,
    build_value_response,
)
from modeltradeoff.tuning.evaluators.iterative import IterativeEvaluator
from modeltradeoff.tuning.folds import Fold


class LeastSquaresEvaluator(CandidateEvaluator):
    """As in the paper's scikit-learn, `normalize` is ignored without an intercept."""

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        return {} if params["fit_intercept"] else {"normalize": False}


class RidgeEvaluator(LeastSquaresEvaluator):
    """The direct solvers ignore `tol`."""

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        simplified = super().simplify_params(params, fold)
        if params["solver"] in ("auto", "cholesky", "svd") and not params["positive"]:
            simplified["tol"] = 1e-4
        return simplified


class LassoEvaluator(IterativeEvaluator, LeastSquaresEvaluator):
    """Duplicate rows become weights, and an exact solution serves every tolerance."""

    def can_reuse_fit(self, model: Any, fitted_params: Params, requested_params: Params) -> bool:
        return model.dual_gap_ == 0 or super().can_reuse_fit(model, fitted_params, requested_params)

    def fit_model(self, params: Params, fold: Fold) -> Any:
        X, y, weights = fold.merged
        return self.build_model(params, fold).fit(X, y, sample_weight=weights)


class BayesianRidgeEvaluator(CandidateEvaluator):
    """MacKay's updates, as scikit-learn makes them, for a whole grid at once on one SVD."""

    nested_params = ("max_iter", "tol", "alpha_1", "alpha_2", "lambda_1", "lambda_2")

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        plain_params = {"fit_intercept": True, "alpha_init": None, "lambda_init": None}
        is_plain = all(group[0][name] == value for name, value in plain_params.items())
        if len(group) == 1 or not is_plain or fold.sample_weight is not None:
            yield from super().evaluate_group(group, fold)
            return
        X = np.asarray(fold.X)
        X_mean = X.mean(axis=0)
        y_mean = fold.y.mean()
        U, S, Vt = np.linalg.svd(X - X_mean, full_matrices=False)
        X_val = (np.asarray(fold.X_val) - X_mean) @ Vt.T
        for coefficients in self._solve_group(group, U, S, Vt, fold.y - y_mean):
            yield Evaluation(build_value_response(X_val @ coefficients + y_mean))

    def _solve_group(
        self, group: list[Params], U: np.ndarray, S: np.ndarray, Vt: np.ndarray, y: np.ndarray
    ) -> np.ndarray:
        """Return each candidate's coefficients in the basis of the right singular vectors."""
        max_iter, tol, alpha_1, alpha_2, lambda_1, lambda_2 = (
            np.array([params[name] for params in group]) for name in self.nested_params
        )
        projected_y = U.T @ y
        unexplained_error = y @ y - projected_y @ projected_y
        noise_precision = np.full(len(group), 1 / (y.var() + np.finfo(float).eps))
        prior_precision = np.ones(len(group))
        is_running = np.ones(len(group), dtype=bool)
        previous_weights = np.inf
        for iteration in range(max_iter.max() + 1):
            denominators = S**2 + (prior_precision / noise_precision)[:, None]
            coefficients = projected_y * S / denominators
            is_running &= iteration < max_iter
            if not is_running.any():
                break
            error = unexplained_error + ((projected_y - S * coefficients) ** 2).sum(axis=1)
            gamma = (S**2 / denominators).sum(axis=1)
            new_prior = (gamma + 2 * lambda_1) / ((coefficients**2).sum(axis=1) + 2 * lambda_2)
            new_noise = (len(y) - gamma + 2 * alpha_1) / (error + 2 * alpha_2)
            prior_precision = np.where(is_running, new_prior, prior_precision)
            noise_precision = np.where(is_running, new_noise, noise_precision)
            weights = coefficients @ Vt
            is_running &= np.abs(weights - previous_weights).sum(axis=1) >= tol
            previous_weights = weights
        return coefficients
