"""SLIM as imodels states it: a linear model with integer weights and a real intercept."""
