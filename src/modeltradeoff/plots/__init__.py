"""Functions that draw a table on a canvas. They import matplotlib only when they are called."""
