"""The SVG charts. They draw numbers that they are given, and compute none."""
