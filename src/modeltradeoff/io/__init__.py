"""File readers, column roles, model adapters and stored formats."""
