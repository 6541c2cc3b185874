"""How the candidates of each kind of estimator share work."""
