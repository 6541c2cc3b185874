"""Interpretable comparative meta-models: readable models of where two models differ."""
