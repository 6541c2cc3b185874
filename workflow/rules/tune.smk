rule tune:
    input:
        data="{run}/{dataset}/data",
        discretizers=get_discretizers,
        shards=get_shards,
    output:
        multiext("{run}/{dataset}/models/{model}/", *MODEL_FILES),
    log:
        "{run}/logs/tune/{dataset}/{model}.log",
    benchmark:
        "{run}/benchmarks/tune/{dataset}/{model}.tsv"
    priority: lambda wildcards: int(get_tuning_seconds(wildcards))
    conda:
        CONDA
    threads: get_search_threads
    resources:
        mem_mb=request_memory(1500),
        runtime=request_runtime(get_tuning_seconds),
    params:
        searches=get_search_settings,
        seed=get_seed,
        code=track_search_script("tune"),
    script:
        "../../scripts/tune.py"


# Models with short searches share a process, in place of a `tune` job each.
for dataset, number, batch in schedule.list_batches(STUDY, RUN):

    rule:
        name:
            f"tune_{dataset}_batch{number}"
        input:
            data="{run}/{dataset}/data",
            discretizers=partial(get_discretizers, models=batch),
            shards=[],
        output:
            get_model_files("{run}/{dataset}", batch, MODEL_FILES),
        log:
            f"{{run}}/logs/tune/{{dataset}}/{'+'.join(batch)}.log",
        benchmark:
            f"{{run}}/benchmarks/tune/{{dataset}}/{'+'.join(batch)}.tsv"
        wildcard_constraints:
            run=build_pattern([RUN, *OTHER_RUNS]),
            dataset=build_pattern([dataset]),
        priority: int(sum(schedule.estimate_seconds(STUDY, RUN, dataset, name) for name in batch))
        conda:
            CONDA
        threads: 1
        resources:
            mem_mb=request_memory(1500),
            runtime=request_runtime(partial(get_search_seconds, models=batch)),
        params:
            searches=partial(get_search_settings, models=batch),
            seed=get_seed,
            code=track_search_script("tune", batch),
        script:
            "../../scripts/tune.py"

    workflow.ruleorder(f"tune_{dataset}_batch{number}", "tune")


rule search_shard:
    input:
        data="{run}/{dataset}/data",
        discretizers=get_discretizers,
    output:
        "{run}/{dataset}/shards/{model}/{shard}.csv",
    log:
        "{run}/logs/tune/{dataset}/{model}.{shard}.log",
    benchmark:
        "{run}/benchmarks/tune/{dataset}/{model}.{shard}.tsv"
    priority: lambda wildcards: int(get_shard_seconds(wildcards))
    conda:
        CONDA
    threads: get_search_threads
    resources:
        mem_mb=request_memory(1500),
        runtime=request_runtime(get_shard_seconds),
    params:
        searches=get_search_settings,
        seed=get_seed,
        code=track_search_script("search_shard"),
    script:
        "../../scripts/search_shard.py"


for dataset, entry in STUDY.dataset_definitions.items():
    for model in filter(entry.get_near_best_count, STUDY.get_models(dataset)):

        rule:
            name:
                f"refit_near_best_{dataset}_{model}"
            input:
                data="{run}/{dataset}/data",
                discretizers=partial(get_discretizers, models=[model]),
                candidates=f"{{run}}/{{dataset}}/models/{model}/candidates.csv",
            output:
                # A directory stays empty if the grid has fewer near-best candidates.
                [
                    directory(f"{{run}}/{{dataset}}/models/{name}")
                    for name in list_near_best_names(model, entry.get_near_best_count(model))
                ],
            log:
                f"{{run}}/logs/variations/{{dataset}}/{model}.near_best.log",
            benchmark:
                f"{{run}}/benchmarks/variations/{{dataset}}/{model}.near_best.tsv"
            wildcard_constraints:
                dataset=build_pattern([dataset]),
            conda:
                CONDA
            threads: 1
            resources:
                mem_mb=request_memory(1500),
                runtime=request_runtime(partial(get_search_seconds, models=[model])),
            params:
                searches=partial(get_search_settings, models=[model]),
                seed=get_seed,
                code=track_search_script("refit_near_best", [model]),
            script:
                "../../scripts/refit_near_best.py"


rule predict_with_candidates:
    input:
        data="{run}/{dataset}/data",
    output:
        "{run}/{dataset}/models/{model}/candidate_predictions.parquet",
    log:
        "{run}/logs/variations/{dataset}/{model}.candidates.log",
    benchmark:
        "{run}/benchmarks/variations/{dataset}/{model}.candidates.tsv"
    conda:
        CONDA
    threads: get_search_threads
    resources:
        mem_mb=request_memory(1500),
        runtime=request_runtime(get_search_seconds),
    params:
        searches=get_search_settings,
        seed=get_seed,
        code=track_search_script("predict_with_candidates"),
    script:
        "../../scripts/predict_with_candidates.py"


rule vary_preprocessing:
    input:
        data="{run}/{dataset}/data",
        summary=get_tuning_summary,
    output:
        "{run}/{dataset}/models/{model}/preprocessing.csv",
    log:
        "{run}/logs/variations/{dataset}/{model}.preprocessing.log",
    benchmark:
        "{run}/benchmarks/variations/{dataset}/{model}.preprocessing.tsv"
    conda:
        CONDA
    threads: get_search_threads
    resources:
        mem_mb=request_memory(2000),
        runtime=request_runtime(get_preprocessing_seconds),
    params:
        searches=get_search_settings,
        seed=get_seed,
        code=track_search_script("vary_preprocessing"),
    script:
        "../../scripts/vary_preprocessing.py"
