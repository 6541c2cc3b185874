"""Searches for rules that describe subgroups of rows."""
