"""In-memory types: schemas, datasets, responses, decision rules, prediction sets and rules."""
