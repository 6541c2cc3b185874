"""A local page that leads from the landscape of models down to one row."""
