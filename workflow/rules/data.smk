rule download:
    output:
        "resources/{file}",
    log:
        "results/logs/download/{file}.log",
    priority: MAX_PRIORITY
    localrule: True  # compute nodes often have no internet
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(500),
        runtime=request_runtime(),
    params:
        sha256=lambda wildcards: STUDY.raw_files[wildcards.file].sha256,
        sources=lambda wildcards: STUDY.raw_files[wildcards.file].sources,
    script:
        "../../scripts/download.py"


rule download_authors_predictions:
    output:
        directory("resources/authors/{dataset}"),  # empty if the file is not available
    log:
        "results/logs/download/authors/{dataset}.log",
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(500, 0),
        runtime=request_runtime(),
    params:
        file=lambda wildcards: STUDY.paper.authors[wildcards.dataset].model_dump(
            exclude={"figures"}
        ),
        has_local_file=has_local_authors_file,
    script:
        "../../scripts/download_authors_predictions.py"


rule prepare:
    input:
        get_raw_files,
    output:
        directory("{run}/{dataset}/data"),
    log:
        "{run}/logs/prepare/{dataset}.log",
    benchmark:
        "{run}/benchmarks/prepare/{dataset}.tsv"
    priority: MAX_PRIORITY
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(600, 5),
        runtime=request_runtime(),
    params:
        settings=get_data_settings,
        input_hashes=lambda wildcards: get_input_hashes(wildcards.dataset),
        seed=get_seed,
        code=hash_prepare_code,
    script:
        "../../scripts/prepare.py"


rule discretize:
    input:
        data="{run}/{dataset}/data",
    output:
        conditions="{run}/{dataset}/conditions.csv",
        discretizers="{run}/{dataset}/discretizers.joblib",
    log:
        "{run}/logs/discretize/{dataset}.log",
    benchmark:
        "{run}/benchmarks/discretize/{dataset}.tsv"
    priority: MAX_PRIORITY
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(600, 5),
        runtime=request_runtime(),
    params:
        seed=get_seed,
        code=track_script("discretize"),
    script:
        "../../scripts/discretize.py"
