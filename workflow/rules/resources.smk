# The threads, the memory and the time that each job asks for.

# A tuning job's priority is its expected seconds. What those jobs wait for goes before all.
MAX_PRIORITY = 10**8

# Snakemake caps a job's threads at `--cores`, which profiles/default sets to the cores of this
# host and which no other profile can override. A cluster's profile gives its nodes' cores instead.
if workflow.is_main_process and "node_cores" in workflow.global_resources:
    workflow.global_resources["_cores"] = workflow.global_resources["node_cores"].value


def request_memory(base_mb=1000, mb_per_thousand_rows=40):
    """Return a function for a job's megabytes, by its largest dataset, doubled on each retry."""

    def get_mem_mb(wildcards, threads, attempt):
        figure = STUDY.figures.get(wildcards.get("figure"))
        datasets = figure.dataset if figure else filter(None, [wildcards.get("dataset")])
        row_count = max((schedule.estimate_row_count(STUDY, name) for name in datasets), default=0)
        mem_mb = base_mb + mb_per_thousand_rows * row_count / 1000 + 400 * (threads - 1)
        return int(mem_mb) * 2 ** (attempt - 1)

    return get_mem_mb


def request_runtime(get_seconds=lambda wildcards: 30):
    """Return a function for five times the expected time plus five minutes, doubled on each retry."""

    def get_runtime(wildcards, attempt):
        return int(5 + 5 * get_seconds(wildcards) / 60) * 2 ** (attempt - 1)

    return get_runtime


def get_search_threads(wildcards):
    return get_search(wildcards).thread_count


def get_figure_threads(wildcards):
    sources = FigureJob.from_config(STUDY, wildcards.run, wildcards.figure).sources.values()
    return max((source.search.thread_count for source in sources if source.search), default=1)


def get_analysis_seconds(wildcards):
    return 30 + 6 * schedule.estimate_row_count(STUDY, wildcards.dataset) / 1000


def get_search_seconds(wildcards, models=None):
    return sum(
        schedule.estimate_seconds(STUDY, wildcards.run, wildcards.dataset, model)
        for model in models or [wildcards.model]
    )


def get_shard_seconds(wildcards):
    return get_search_seconds(wildcards) / get_search(wildcards).shards


def get_tuning_seconds(wildcards):
    """After a sharded search, the winner's six fits may still take as long as six shards."""
    if get_search(wildcards).shards > 1:
        return 6 * get_shard_seconds(wildcards)
    return get_search_seconds(wildcards)


def get_preprocessing_seconds(wildcards):
    search_count = 1 if get_tuning_summary(wildcards) else 6
    return search_count * get_search_seconds(wildcards)


def get_figure_seconds(wildcards):
    figure = STUDY.figures[wildcards.figure]
    learner = figure.options.get("learner")
    datasets = figure.dataset if learner else []
    return 5 + sum(
        schedule.estimate_seconds(STUDY, wildcards.run, name, learner) for name in datasets
    )
