"""Counterfactuals and attributions: what calls a model on generated rows."""
