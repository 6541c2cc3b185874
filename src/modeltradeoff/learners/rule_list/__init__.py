"""CORELS: rule lists by branch and bound (Angelino and others, 2017)."""
