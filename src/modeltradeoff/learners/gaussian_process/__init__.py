"""Gaussian processes with a fixed RBF kernel of unit length."""
