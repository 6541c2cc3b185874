"""What the scripts that fit models share."""

from modeltradeoff.config.models import Search
from modeltradeoff.io.signing import load_signed


def parse_searches(snakemake):
    """Return the job's search for each model, limited to the threads that the job was given."""
    return {
        model: Search.model_validate_json(settings).limit_threads(snakemake.threads)
        for model, settings in snakemake.params.searches.items()
    }


def load_transformers(snakemake, search):
    """Return the run's fitted discretizers if the search takes conditions, and else None."""
    if search.input != "conditions":
        return None
    return load_signed(snakemake.input.discretizers, trusted=True)
