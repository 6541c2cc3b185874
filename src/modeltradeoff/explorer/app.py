"""The explorer's routes."""

from flask import Flask, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined

from modeltradeoff.errors import InputError
from modeltradeoff.explorer import guard
from modeltradeoff.explorer.address import STEPS, Address
from modeltradeoff.explorer.catalog import Catalog
from modeltradeoff.explorer.charts.histograms import MAX_PANELS
from modeltradeoff.explorer.cohort_choices import CohortChoices
from modeltradeoff.explorer.formatting import add_break_points
from modeltradeoff.explorer.page import Page
from modeltradeoff.explorer.steps.cohorts import build_cohorts_step
from modeltradeoff.explorer.steps.models import build_models_step
from modeltradeoff.explorer.steps.pair import build_pair_step
from modeltradeoff.explorer.steps.person import build_person_step
from modeltradeoff.explorer.tables import generate_csv
from modeltradeoff.report import wording

_STEP_BUILDERS = {
    "models": build_models_step,
    "pair": build_pair_step,
    "cohorts": build_cohorts_step,
    "person": build_person_step,
}


def create_app(catalog: Catalog) -> Flask:
    """Return the application for the datasets in `catalog`."""
    app = Flask(__name__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.globals |= {"steps": STEPS, "datasets": catalog.names, "max_panels": MAX_PANELS}
    app.jinja_env.filters |= {
        "percent": wording.format_percent,
        "count_of": wording.format_count,
        "as_list": wording.format_list,
        "breakable": add_break_points,
    }
    app.before_request(guard.reject_cross_origin_request)
    app.after_request(guard.add_security_headers)

    def open_page(path: str, *, may_search: bool) -> Page:
        address = Address(path, {}).update_parameters(request.args.to_dict())
        name = address["dataset"] or catalog.names[0]
        address = address.update_parameters({"dataset": name})
        return Page(catalog.get_workspace(name), address, may_search=may_search)

    @app.get("/")
    def show_start() -> ResponseReturnValue:
        if len(catalog.names) == 1:
            return redirect(str(Address("models", request.args.to_dict())))
        return render_template("start.html", error=None)

    @app.get(f"/<any({', '.join(STEPS)}):step>")
    def show_step(step: str) -> ResponseReturnValue:
        page = open_page(step, may_search="X-Search" in request.headers)
        values = _STEP_BUILDERS[step](page)
        return render_template(f"{step}.html", page=page, **values)

    @app.get("/rows.csv")
    def download_rows() -> ResponseReturnValue:
        page = open_page("rows.csv", may_search=False)
        choice = CohortChoices(page).resolve_choice(page.address["export"], "differ")
        if page.errors:
            raise InputError(page.errors[0])
        headers = {"Content-Disposition": "attachment; filename=rows.csv"}
        return Response(generate_csv(page, choice), mimetype="text/csv", headers=headers)

    @app.errorhandler(InputError)
    def show_error(error: InputError) -> ResponseReturnValue:
        return render_template("start.html", error=str(error)), 400

    return app
