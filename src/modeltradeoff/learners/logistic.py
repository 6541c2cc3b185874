"""Logistic regression under the workflow's scikit-learn, and under later ones."""

from sklearn.linear_model import LogisticRegression


def make_logistic_regression(
    alpha: float, *, max_iter: int = 100, solver: str = "lbfgs", tol: float = 1e-4
) -> LogisticRegression:
    """Return a logistic regression whose L2 penalty is `alpha`, the inverse of `C`."""
    model = LogisticRegression(max_iter=max_iter, solver=solver, tol=tol)
    # scikit-learn 1.10 takes `alpha`, and deprecates the `C` that earlier releases need.
    if hasattr(model, "alpha"):
        return model.set_params(alpha=alpha)
    return model.set_params(C=1 / alpha)
