# Rebuilds "Visualizing the Implicit Model Selection Tradeoff", and compares your own models.

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))


include: "workflow/rules/common.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/params.smk"
include: "workflow/rules/resources.smk"


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        get_final_outputs(),


rule demo:
    input:
        expand("{run}/{dataset}/report.html", run=RUN, dataset=["demo", "demo_regression"]),


include: "workflow/rules/data.smk"
include: "workflow/rules/tune.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/reports.smk"


onstart:
    remove_outdated_reports()


onsuccess:
    print_report_paths()
