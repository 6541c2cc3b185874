rule dataset_report:
    input:
        "{run}/{dataset}/study",
        "{run}/{dataset}/scores.csv",
        get_cases,
        get_other_studies,
    output:
        notebook="{run}/{dataset}/report.ipynb",
        page=report(
            "{run}/{dataset}/report.html",
            caption="../report/page.rst",
            category="Reports",
            labels={"report": "{dataset}"},
        ),
    log:
        "{run}/logs/reports/{dataset}.log",
    benchmark:
        "{run}/benchmarks/reports/{dataset}.tsv"
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(),
        runtime=request_runtime(get_analysis_seconds),
    params:
        notebook="dataset",
        parameters=get_dataset_parameters,
        code=track_notebook("dataset"),
    script:
        "../../scripts/run_notebook.py"


rule compas_report:
    input:
        get_figure_files(COMPAS_FIGURES),
        expand("{{run}}/{dataset}/{name}", dataset=COMPAS_DATASETS, name=["study", "report.html"]),
    output:
        notebook="{run}/compas_case_study.ipynb",
        page=report(
            "{run}/compas_case_study.html",
            caption="../report/page.rst",
            category="Reports",
            labels={"report": "the COMPAS case study"},
        ),
    log:
        "{run}/logs/reports/compas_case_study.log",
    benchmark:
        "{run}/benchmarks/reports/compas_case_study.tsv"
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(),
        runtime=request_runtime(),
    params:
        notebook="compas",
        parameters=get_case_study_parameters,
        code=track_notebook("compas"),
    script:
        "../../scripts/run_notebook.py"


rule paper_report:
    input:
        get_figure_files(FIGURES),
        expand(
            "{{run}}/{dataset}/{name}",
            dataset=STUDY.datasets,
            name=["scores.csv", "tradeoff", "report.html"],
        ),
        get_case_study,
        get_authors_results,
    output:
        notebook="{run}/report.ipynb",
        page=report(
            "{run}/report.html",
            caption="../report/page.rst",
            category="Reports",
            labels={"report": "the whole study"},
        ),
    log:
        "{run}/logs/reports/study.log",
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=request_memory(),
        runtime=request_runtime(),
    params:
        notebook="paper",
        parameters=get_paper_parameters,
        code=track_notebook("paper"),
    script:
        "../../scripts/run_notebook.py"
