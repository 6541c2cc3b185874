"""Results as views: a table and the function that plots it."""
