"""Decide which of a table's columns are the label, the models and the features."""
