"""From a grid to a tuned model: candidates, fit tasks, results, then the refit."""
