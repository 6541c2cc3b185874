"""scikit-learn's multi-layer perceptrons, with a compiled loop in place of its NumPy one."""

import warnings
from typing import Any

import numpy as np
from sklearn import neural_network
from sklearn.exceptions import ConvergenceWarning

from modeltradeoff.learners.mlp.backpropagation import OUTPUT_ACTIVATIONS
from modeltradeoff.learners.mlp.training import Trainer

_DEFAULT_BATCH_SIZE = 200
# scikit-learn's "adaptive" schedule divides the rate by 5 until it is at most 1e-6.
_ADAPTIVE_DIVISOR = 5
_MIN_ADAPTIVE_RATE = 1e-6


class _CompiledTrainingMixin:
    """Replaces the training loop. Validation, initial weights and prediction are inherited."""

    def _fit_stochastic(
        self: Any, X: Any, y: np.ndarray, sample_weight: np.ndarray | None, *arguments: Any
    ) -> None:
        is_incremental = arguments[-1]
        is_supported = (
            len(self.coefs_) == 2
            and self.out_activation_ in OUTPUT_ACTIVATIONS
            and isinstance(X, np.ndarray)
            and not (self.early_stopping or self.verbose or is_incremental)
        )
        if not is_supported:
            super()._fit_stochastic(X, y, sample_weight, *arguments)  # type: ignore[misc]
            return
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        batch_size = _DEFAULT_BATCH_SIZE if self.batch_size == "auto" else self.batch_size
        trainer = Trainer(self, X, y, weights, min(batch_size, len(X)))
        self._run_epochs(trainer, len(X))
        self.coefs_, self.intercepts_ = trainer.unpack_params(X.dtype)

    def _run_epochs(self: Any, trainer: Trainer, row_count: int) -> None:
        schedule = self.learning_rate if self.solver == "sgd" else "constant"
        rate = self.learning_rate_init
        order = np.arange(row_count, dtype=np.uint64)
        for epoch in range(self.max_iter):
            if self.shuffle:
                self._random_state.shuffle(order)
            self.loss_ = trainer.run_epoch(order, rate)
            if not np.isfinite(self.loss_):
                raise ValueError(f"the loss is {self.loss_} in epoch {epoch + 1}; scale X and y")
            self.loss_curve_.append(self.loss_)
            self.n_iter_ = epoch + 1
            self.t_ += row_count
            self._update_no_improvement_count(False, None, None, None)
            if schedule == "invscaling":
                rate = self.learning_rate_init / (self.t_ + 1) ** self.power_t
            if self._no_improvement_count > self.n_iter_no_change:
                if schedule != "adaptive" or rate <= _MIN_ADAPTIVE_RATE:
                    return
                rate /= _ADAPTIVE_DIVISOR
                self._no_improvement_count = 0
        message = f"the loss has not converged within max_iter={self.max_iter} epochs"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)


_PARAMETER_DOCS = """hidden_layer_sizes : int or sequence of int, default=(100,)
    The number of units in each hidden layer.
activation : {"relu", "logistic", "tanh", "identity"}, default="relu"
    The hidden units' function.
solver : {"adam", "sgd", "lbfgs"}, default="adam"
    The optimizer.
alpha : float, default=0.0001
    The L2 penalty, which is divided by the weight of a batch.
batch_size : int or "auto", default="auto"
    The rows in a mini-batch. "auto" is at most 200.
learning_rate : {"constant", "invscaling", "adaptive"}, default="constant"
    SGD's schedule.
learning_rate_init : float, default=0.001
    The initial step size.
power_t : float, default=0.5
    The exponent of the "invscaling" schedule.
max_iter : int, default=200
    The limit on epochs.
shuffle : bool, default=True
    Whether each epoch has a new order of rows.
random_state : int, RandomState or None, default=None
    Determines the initial weights and the orders.
tol, n_iter_no_change : float and int, default=0.0001 and 10
    Training stops when the loss has not improved by `tol` for over `n_iter_no_change` epochs.
verbose : bool, default=False
    Whether to print the loss of each epoch.
warm_start : bool, default=False
    Whether `fit` starts from the previous weights.
momentum, nesterovs_momentum : float and bool, default=0.9 and True
    SGD's momentum, and whether it is Nesterov's.
early_stopping, validation_fraction : bool and float, default=False and 0.1
    Whether to stop by the score on held-out rows, and their fraction.
beta_1, beta_2, epsilon : float, default=0.9, 0.999 and 1e-8
    Adam's decay rates, and the constant in its denominator.
max_fun : int, default=15000
    The limit on L-BFGS's evaluations of the loss.
"""


class MLPClassifier(_CompiledTrainingMixin, neural_network.MLPClassifier):
    __doc__ = f"""scikit-learn's `MLPClassifier`, trained in single precision by compiled code.

The initial weights, batches, updates and stopping rules are scikit-learn's. Several hidden
layers, L-BFGS, early stopping, sparse input, `verbose` and `partial_fit` use its own loop.

Parameters
----------
{_PARAMETER_DOCS}"""


class MLPRegressor(_CompiledTrainingMixin, neural_network.MLPRegressor):
    __doc__ = f"""scikit-learn's `MLPRegressor`, trained in single precision by compiled code.

The initial weights, batches, updates and stopping rules are scikit-learn's. The Poisson loss,
and the options that `MLPClassifier` lists, use its own loop.

Parameters
----------
loss : {{"squared_error", "poisson"}}, default="squared_error"
    What training minimizes.
{_PARAMETER_DOCS}"""
