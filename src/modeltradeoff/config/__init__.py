"""What is run, as validated settings. Light to import: no NumPy, no pandas."""
