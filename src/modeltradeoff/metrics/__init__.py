"""Metrics, paired intervals and tests, as functions of arrays."""
