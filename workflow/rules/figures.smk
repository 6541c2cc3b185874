rule draw_figure:
    input:
        get_figure_inputs,
    output:
        report(
            "{run}/figures/{figure}.png",
            caption="../report/figure.rst",
            category=lambda wildcards: STUDY.figures[wildcards.figure].chapter,
            labels={"figure": "{figure}"},
        ),
        multiext("{run}/figures/{figure}", ".pdf", ".csv", ".json"),
    log:
        "{run}/logs/figures/{figure}.log",
    benchmark:
        "{run}/benchmarks/figures/{figure}.tsv"
    priority: lambda wildcards: int(get_figure_seconds(wildcards))
    conda:
        CONDA
    threads: get_figure_threads
    resources:
        mem_mb=request_memory(1500),
        runtime=request_runtime(get_figure_seconds),
    params:
        job=get_figure_job,
        caption=lambda wildcards: STUDY.figures[wildcards.figure].caption,
        code=hash_figure_code,
    script:
        "../../scripts/draw_figure.py"


for figure in STUDY.figures:

    rule:
        name:
            figure
        input:
            multiext(f"{RUN}/figures/{figure}", ".png", ".pdf", ".csv"),
