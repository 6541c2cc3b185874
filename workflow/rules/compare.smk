rule collect:
    input:
        get_comparison_files,
    output:
        scores="{run}/{dataset}/scores.csv",
        predictions="{run}/{dataset}/test_predictions.csv",
        groups="{run}/{dataset}/test_groups.csv",
    log:
        "{run}/logs/collect/{dataset}.log",
    benchmark:
        "{run}/benchmarks/compare/{dataset}/collect.tsv"
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(600, 10),
        runtime=request_runtime(),
    params:
        settings=get_comparison_settings,
        class_indices=lambda wildcards: get_entry(wildcards).paper,
        code=track_script("collect"),
    script:
        "../../scripts/collect.py"


rule analyze:
    input:
        get_comparison_files,
        get_pipelines,
    output:
        study=directory("{run}/{dataset}/study"),
        tables=directory("{run}/{dataset}/tradeoff"),
    log:
        "{run}/logs/tradeoff/{dataset}.log",
    benchmark:
        "{run}/benchmarks/compare/{dataset}/tradeoff.tsv"
    priority: lambda wildcards: int(get_analysis_seconds(wildcards))
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(),
        runtime=request_runtime(get_analysis_seconds),
    params:
        settings=get_comparison_settings,
        constraints=get_constraints,
        input_hashes=lambda wildcards: get_input_hashes(wildcards.dataset),
        code=track_script("analyze"),
    script:
        "../../scripts/analyze.py"


rule explain_cases:
    input:
        get_pipelines,
        study="{run}/{dataset}/study",
    output:
        directory("{run}/{dataset}/cases"),
    log:
        "{run}/logs/cases/{dataset}.log",
    benchmark:
        "{run}/benchmarks/compare/{dataset}/cases.tsv"
    priority: lambda wildcards: int(get_analysis_seconds(wildcards))
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(1500),
        runtime=request_runtime(get_analysis_seconds),
    params:
        case_count=lambda wildcards: get_entry(wildcards).cases,
        code=track_script("explain_cases"),
    script:
        "../../scripts/explain_cases.py"


rule analyze_authors_predictions:
    input:
        get_comparison_files,
        authors="resources/authors/{dataset}",
    output:
        directory("{run}/{dataset}/authors"),
    log:
        "{run}/logs/authors/{dataset}.log",
    benchmark:
        "{run}/benchmarks/compare/{dataset}/authors.tsv"
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(),
        runtime=request_runtime(get_analysis_seconds),
    params:
        settings=get_comparison_settings,
        figures=get_authors_figure_jobs,
        code=track_script("analyze_authors_predictions", "modeltradeoff.learners.*"),
    script:
        "../../scripts/analyze_authors_predictions.py"
