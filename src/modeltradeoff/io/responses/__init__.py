"""Turn models' raw outputs into typed responses."""
