"""Turn files into typed columns."""
