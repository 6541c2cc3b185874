# The settings that each job receives. A job reruns when they change.


def track_script(name, *sources):
    """Return a function that hashes a script and the library's code that it or `sources` import."""
    return lambda wildcards: hash_code(ROOT / "scripts" / f"{name}.py", *sources)


def track_search_script(name, models=None):
    """Return `track_script`'s function with the estimators, which the script imports by name."""

    def hash_search_code(wildcards):
        searches = [get_search(wildcards, model) for model in models or [wildcards.model]]
        return track_script(name, *(search.estimator for search in searches))(wildcards)

    return hash_search_code


def track_notebook(name):
    directory = ROOT / "notebooks"
    return track_script("run_notebook", directory / f"{name}.ipynb", directory / "body.html.j2")


def hash_prepare_code(wildcards):
    return track_script("prepare", get_entry(wildcards).recipe_path)(wildcards)


def hash_figure_code(wildcards):
    sources = FigureJob.from_config(STUDY, wildcards.run, wildcards.figure).sources.values()
    estimators = [source.search.estimator for source in sources if source.search]
    return track_script("draw_figure", *estimators)(wildcards)


def get_seed(wildcards):
    return STUDY.get_seed(wildcards.run)


def get_data_settings(wildcards):
    return get_entry(wildcards).model_dump_json(include=set(DataSettings.model_fields))


def get_input_hashes(dataset):
    """A file can be replaced by an older one, so its date is not enough."""
    entry = STUDY.dataset_definitions[dataset]
    if entry.file:
        return {Path(entry.file).name: hash_file(entry.file)}
    return {name: STUDY.raw_files[name].sha256 for name in entry.raw}


def get_search_settings(wildcards, models=None):
    names = models or [wildcards.model]
    return {model: get_search(wildcards, model).model_dump_json() for model in names}


def get_comparison_settings(wildcards):
    return ComparisonSettings.from_config(STUDY, wildcards.run, wildcards.dataset).model_dump_json()


def get_constraints(wildcards):
    entry = get_entry(wildcards)
    params = STUDY.model_definitions[entry.directions_of].params if entry.directions_of else {}
    return {"up": params.get("up", []), "down": params.get("down", []), "locked": entry.locked}


def get_figure_job(wildcards):
    return FigureJob.from_config(STUDY, wildcards.run, wildcards.figure).model_dump_json()


def get_authors_figure_jobs(wildcards):
    figures = STUDY.paper.authors[wildcards.dataset].figures
    return {
        name: FigureJob.from_config(STUDY, wildcards.run, name).model_dump_json()
        for name in figures
    }


def has_local_authors_file(wildcards):
    """A copy that appears later must replace a download that failed."""
    name = STUDY.paper.authors[wildcards.dataset].name
    return AUTHORS_VARIABLE in os.environ and Path(os.environ[AUTHORS_VARIABLE], name).is_file()


def get_figure_entries(names):
    return {name: STUDY.figures[name].model_dump() for name in names}


def get_dataset_parameters(wildcards):
    entry = get_entry(wildcards)
    parameters = {
        "directory": f"{wildcards.run}/{wildcards.dataset}",
        "title": STUDY.get_title(wildcards.dataset),
        "about": entry.about,
        "credit": entry.credit,
        "case_count": entry.cases,
        "other_directories": [str(Path(path).parent) for path in get_other_studies(wildcards)],
    }
    return json.dumps(parameters)


def get_case_study_parameters(wildcards):
    figures = get_figure_entries(COMPAS_FIGURES)
    return json.dumps({"directory": wildcards.run, "datasets": COMPAS_DATASETS, "figures": figures})


def get_paper_parameters(wildcards):
    authors_figures = [name for file in STUDY.paper.authors.values() for name in file.figures]
    hashes = {}
    for dataset in STUDY.datasets:
        hashes |= get_input_hashes(dataset)
    parameters = {
        "directory": wildcards.run,
        "datasets": {name: STUDY.get_title(name) for name in STUDY.datasets},
        "figures": get_figure_entries(FIGURES),
        "authors_figures": get_figure_entries(authors_figures),
        "paper": STUDY.paper.model_dump(),
        "hashes": hashes,
        "protocol": STUDY.get_protocol(wildcards.run).model_dump(),
        "seed": get_seed(wildcards),
        "has_case_study": bool(COMPAS_DATASETS),
    }
    return json.dumps(parameters)
