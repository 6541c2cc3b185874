"""The parts of the stored formats."""
