"""Readings of the figures: what each shows in this run, and whether the paper's reading holds."""
