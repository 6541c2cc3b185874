# The files that each job reads.

# The views that need another file of each model, beside its predictions.
VIEW_FILES = {"candidates": "candidate_predictions.parquet", "preprocessing": "preprocessing.csv"}


def get_final_outputs():
    """Only the paper's datasets make a paper. Other datasets end in their own reports."""
    if STUDY.paper_datasets:
        return [f"{RUN}/report.html"]
    reports = [f"{RUN}/{dataset}/report.html" for dataset in STUDY.datasets]
    return reports + [f"{RUN}/figures/{figure}.png" for figure in FIGURES]


def get_raw_files(wildcards):
    entry = get_entry(wildcards)
    return entry.file or [f"resources/{name}" for name in entry.raw]


def get_model_files(dataset_directory, models, file_names=("predictions.parquet", "summary.json")):
    return [f"{dataset_directory}/models/{model}/{name}" for model in models for name in file_names]


def get_comparison_files(wildcards):
    """The data, each model's predictions, and the directories of any near-best candidates."""
    directory = f"{wildcards.run}/{wildcards.dataset}"
    models = STUDY.get_models(wildcards.dataset)
    paths = [f"{directory}/data", *get_model_files(directory, models)]
    for model in models:
        names = list_near_best_names(model, get_entry(wildcards).get_near_best_count(model))
        paths += [f"{directory}/models/{name}" for name in names]
    return paths


def get_pipelines(wildcards):
    directory = f"{wildcards.run}/{wildcards.dataset}"
    return get_model_files(directory, STUDY.get_models(wildcards.dataset), ["pipeline.joblib"])


def get_discretizers(wildcards, models=None):
    searches = [get_search(wildcards, model) for model in models or [wildcards.model]]
    if any(search.input == "conditions" for search in searches):
        return f"{wildcards.run}/{wildcards.dataset}/discretizers.joblib"
    return []


def get_shards(wildcards):
    shard_count = get_search(wildcards).shards
    if shard_count == 1:
        return []
    directory = f"{wildcards.run}/{wildcards.dataset}/shards/{wildcards.model}"
    return [f"{directory}/{index}.csv" for index in range(shard_count)]


def get_tuning_summary(wildcards):
    if STUDY.get_protocol(wildcards.run).retune_preprocessing:
        return []
    return f"{wildcards.run}/{wildcards.dataset}/models/{wildcards.model}/summary.json"


def get_figure_inputs(wildcards):
    entry = STUDY.figures[wildcards.figure]
    view_files = [VIEW_FILES[view] for view in entry.view if view in VIEW_FILES]
    paths = []
    for dataset in entry.dataset:
        directory = f"{wildcards.run}/{dataset}"
        models = STUDY.get_figure_models(wildcards.figure, dataset)
        paths += [f"{directory}/data", *get_model_files(directory, models)]
        paths += get_model_files(directory, models, view_files)
    return paths


def get_figure_files(figures):
    return expand(
        "{{run}}/figures/{figure}.{suffix}", figure=figures, suffix=["png", "csv", "json"]
    )


def get_other_studies(wildcards):
    if wildcards.run != RUN:
        return []
    return [f"{run}/{wildcards.dataset}/study" for run in OTHER_RUNS]


def get_cases(wildcards):
    return f"{wildcards.run}/{wildcards.dataset}/cases" if get_entry(wildcards).cases else []


def get_case_study(wildcards):
    return f"{wildcards.run}/compas_case_study.html" if COMPAS_DATASETS else []


def get_authors_results(wildcards):
    """The authors' predictions are for the test rows of their own split."""
    if STUDY.get_seed(wildcards.run) != STUDY.paper.seed:
        return []
    datasets = [name for name in STUDY.paper.authors if name in STUDY.datasets]
    return [f"{wildcards.run}/{dataset}/authors" for dataset in datasets]
