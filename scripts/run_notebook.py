"""Execute a report notebook, and render it as a page without its code."""

import json
from pathlib import Path

import papermill
from job import start_job
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from markupsafe import Markup
from nbconvert import TemplateExporter

from modeltradeoff.report.page import render_page


class PrivateKernelManager(AsyncKernelManager):
    """Starts this Python as the kernel, whichever kernels the user has, and encrypts its output."""

    def __init__(self, **options):
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport_encryption="required",
            **options,
        )


start_job(snakemake)
notebook_directory = Path(__file__).parents[1] / "notebooks"
notebook = papermill.execute_notebook(
    notebook_directory / f"{snakemake.params.notebook}.ipynb",
    snakemake.output.notebook,
    json.loads(snakemake.params.parameters),
    progress_bar=False,
    request_save_on_cell_execute=False,
    kernel_manager_class=PrivateKernelManager,
)
exporter = TemplateExporter(
    template_name="base", template_file=str(notebook_directory / "body.html.j2")
)
body, _ = exporter.from_notebook_node(notebook)
outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
metadata = [output.get("metadata", {}) for output in outputs]
[header] = [entry for entry in metadata if "title" in entry]
contents = [(entry["heading"], entry["anchor"]) for entry in metadata if "heading" in entry]
page = render_page(header["title"], contents, Markup(body), header["subtitle"])
Path(snakemake.output.page).write_text(page, "utf-8")
