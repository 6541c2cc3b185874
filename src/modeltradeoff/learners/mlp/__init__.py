"""scikit-learn's multi-layer perceptrons, trained by a compiled loop."""
