"""Call users' fitted models and searches."""
