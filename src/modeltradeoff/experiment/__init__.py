"""What only the workflow calls: download, prepare, collect, figures and scorecard."""
