"""The explorer in Chromium, with real mouse clicks."""

import re
from threading import Event
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from werkzeug import Response

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.explorer.address import STEPS

pytestmark = pytest.mark.xdist_group("explorer")
PAIR = {"a": "Linear", "b": "Tree"}
FIND_COVERED_POINTS = """points => points.filter(point => {
    const box = point.getBoundingClientRect();
    return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) !== point;
}).length"""
FIND_CLIPPED_TEXTS = """texts => texts.filter(text => {
    const box = text.getBoundingClientRect();
    const chart = text.ownerSVGElement.getBoundingClientRect();
    return box.width && (box.left < chart.left - 1 || box.right > chart.right + 1);
}).map(text => text.textContent)"""


@pytest.mark.parametrize("dataset", ["loans", "amounts", "tickets"])
def test_click_on_overlapping_points_opens_that_contested_row(explorer, catalog, dataset):
    test = catalog.get_workspace(dataset).stored.data.test
    explorer.open_step(dataset, "pair")
    a, b = (test[explorer.parameters[side]] for side in "ab")
    differs = abs(a.values - b.values) >= test.tolerance if test.cuts else a.labels != b.labels
    assert test.features[differs].duplicated().any()

    assert explorer.page.locator("#map circle").evaluate_all(FIND_COVERED_POINTS) == 0
    row_ids = explorer.check_point_clicks(4)
    assert set(row_ids) <= set(test.features.index[differs].astype(str))


def test_rule_leaves_only_its_rows_clickable_and_lists_them(explorer, tickets):
    explorer.open_step("tickets", "pair")
    explorer.click_center(explorer.page.locator("#segments a").first)
    path = explorer.download_file(explorer.page.get_by_text("Save all as CSV"))
    saved = pd.read_csv(path).set_index("ticket_id")
    titles = explorer.page.locator("#map circle").all_text_contents()
    assert f"covers {len(saved)} rows" in explorer.get_text("#highlight")
    assert {title.removeprefix("Row ") for title in titles} <= set(saved.index)
    assert set(explorer.check_point_clicks(3)) <= set(saved.index)

    explorer.click_link(re.compile("^minutes waited$"))
    explorer.click_link(re.compile("^minutes waited . ?$"))
    explorer.click_link("Next page")
    expected = saved.sort_values("minutes waited", ascending=False, kind="stable").index[20]
    explorer.click_center(explorer.page.locator("#rows tbody a").first)
    assert explorer.get_control("row").input_value() == expected
    truth = tickets.set_index("ticket_id").loc[expected, "outcome"]
    assert explorer.get_text("#truth") == f"The true answer is “{truth}”."


def test_identical_models_on_the_landscape_are_each_clickable(explorer):
    def click_model(model):
        markers = explorer.page.locator("#landscape a", has=explorer.page.locator("circle"))
        explorer.click_center(markers.filter(has_text=model).locator("circle"))

    explorer.open_step("loans", "models", **PAIR)
    click_model("Twin")
    click_model("Linear")
    assert (explorer.parameters["a"], explorer.parameters["b"]) == ("Twin", "Linear")
    assert explorer.page.locator("#a option[value=Linear]").is_disabled()
    assert explorer.get_text("#messages") == ""

    click_model("Linear")
    assert (explorer.parameters["a"], explorer.parameters["b"]) == ("Linear", "Twin")
    assert "A and B were swapped" in explorer.get_text("#messages")


def test_margin_metric_and_threshold_change_the_ties_and_flips(explorer):
    explorer.open_step("loans", "models", **PAIR)
    explorer.select_option("metric", "accuracy")
    assert "Accuracy" in explorer.get_text("#ties thead")
    explorer.enter_text("margin", "0")
    assert explorer.get_text("#ties .status").count("tied") < 2
    explorer.enter_text("margin", "0.5")
    assert explorer.get_text("#ties .status").count("tied") == 2
    flips = explorer.get_text("#flips li")
    explorer.enter_text("threshold.Tree", "0.9")
    assert explorer.get_text("#flips li") != flips
    assert explorer.page.evaluate("document.activeElement.name") == "threshold.Tree"
    flip_count = re.search(r"\((\d+) of", explorer.get_text("#flips li"))[1]
    explorer.click_link("See the rows that flip")
    assert f"Left cohort: {flip_count} rows" in explorer.get_text("legend")


def test_address_restores_the_view_after_steps_reload_and_back(explorer, applicants):
    explorer.open_step("loans", "pair", **PAIR)
    explorer.click_center(explorer.page.locator("#findings a").first)
    explorer.click_link("3. Cohorts")
    assert explorer.get_control("cohort2.from").is_disabled()
    explorer.select_option("cohort2", "range:applied")
    explorer.enter_text("cohort2.from", "2024-06-01")
    explorer.click_link("4. Person")
    explorer.enter_text("row", "1007")
    explorer.click_center(explorer.get_control("lock.debt"))
    explorer.select_option("edit.housing", "family")
    # Leaving the box by a click on a step commits its text, which must not be lost.
    explorer.get_control("edit.income").fill("999999")
    explorer.click_link("2. Pair")
    assert explorer.page.locator("#findings [aria-current=true]").count() == 1
    explorer.click_link("3. Cohorts")
    count = (applicants["applied"] >= "2024-06-01").sum()
    assert f"Right cohort: {count} rows" in explorer.get_text("legend")
    explorer.click_link("4. Person")
    expected = explorer.get_text("main")
    assert "Outside the data's range" in explorer.get_text("tr.edited")

    explorer.page.reload()
    explorer.wait_until_idle()
    assert explorer.get_text("main") == expected
    assert explorer.get_control("lock.debt").is_checked()

    explorer.enter_text("row", "1008")
    assert explorer.page.locator("tr.edited").count() == 0
    explorer.go_back()
    assert explorer.get_text("main") == expected
    assert explorer.get_control("row").input_value() == "1007"
    assert explorer.get_control("edit.housing").input_value() == "family"


def test_edits_and_locks_change_the_answers(explorer, applicants, classifiers):
    explorer.open_step("loans", "person", **PAIR, row=1001)
    assert explorer.get_control("lock.age").is_checked()
    assert "income" in explorer.get_text(".side-1 .counterfactual")
    explorer.click_center(explorer.get_control("lock.income"))
    assert "income" not in explorer.get_text(".counterfactual")

    explorer.enter_text("edit.age", "6.5")
    assert "age must be a whole number" in explorer.get_text("#fields")
    explorer.enter_text("edit.age", "63")
    explorer.enter_text("edit.income", "140000")
    row = applicants.loc[[1001]].assign(age=63, income=140_000)
    probability = classifiers["Linear"].predict_proba(row)[0, 1]
    assert f"for the edited row. Probability of “yes”: {probability:.4g}" in explorer.get_text(
        ".side-1"
    )
    assert "age = 63 (edited)" in explorer.get_text("#person")
    assert explorer.page.evaluate("document.activeElement.name") == "edit.income"


def test_regression_shows_amounts_and_aims_at_the_other_models_band(
    explorer, applicants, regressors, amounts
):
    values = {name: model.predict(applicants) for name, model in regressors.items()}
    bands = {name: np.digitize(values[name], [1800, 2400]) for name in values}
    index = np.flatnonzero((bands["Ridge"] == 1) & (bands["Tree"] == 2))[0]
    explorer.open_step("amounts", "person", a="Ridge", b="Tree", row=applicants.index[index])
    assert f"True limit: {amounts.iloc[index]:,.0f}. Bands: low (under 1,800)" in explorer.get_text(
        "#truth"
    )
    assert f"Ridge predicts {values['Ridge'][index]:,.0f}" in explorer.get_text(".side-1")
    assert "would say “high (2,400 or more)”" in explorer.get_text(".side-1")

    for change in explorer.get_text(".side-1 .counterfactual b").split(", "):
        feature, _, _, value = change.split()
        edit = explorer.select_option if feature == "housing" else explorer.enter_text
        edit(f"edit.{feature}", value)
    assert "is in the band “high (2,400 or more)”" in explorer.get_text(".side-1")


def test_without_labels_repeated_ids_open_each_row_and_controls_are_disabled(explorer, loans):
    explorer.open_step("unlabeled", "models")
    assert explorer.get_control("metric").is_disabled()
    assert explorer.get_control("margin").is_disabled()
    explorer.click_link("2. Pair")
    explorer.click_center(explorer.page.locator("#map .contested a[href*=occurrence] circle").first)
    row = loans.iloc[
        int(explorer.parameters["row"]) + 200 * (int(explorer.parameters["occurrence"]) - 1)
    ]
    assert row["A"] != row["B"]
    assert float(explorer.get_control("edit.debt").input_value()) == row["debt"]
    assert explorer.get_control("edit.debt").is_disabled()
    assert explorer.get_control("lock.debt").is_disabled()
    assert explorer.get_text("#truth") == "The true answer is not known."

    explorer.enter_text("row", "5")
    explorer.enter_text("occurrence", "3")
    assert float(explorer.get_control("edit.debt").input_value()) == loans.loc[405, "debt"]


def test_stopped_server_shows_an_error_and_no_person(tab, start_server):
    server = start_server()
    tab.origin = f"http://127.0.0.1:{server.port}"
    tab.open_step("tickets", "person")
    server.shutdown()
    tab.click_link("Next contested row")
    assert tab.get_text("#page").startswith("The explorer does not answer.")
    assert tab.page.locator("#answers").count() == 0


def test_search_shows_a_spinner_beside_the_rest_of_the_page(explorer, monkeypatch):
    get_rules = Tradeoff.get_rules
    release = Event()

    def delay_rules(*arguments):
        release.wait(120)
        return get_rules(*arguments)

    monkeypatch.setattr(Tradeoff, "get_rules", delay_rules)
    explorer.open_step("loans", "person", a="Twin", b="Tree")
    explorer.page.get_by_text("2. Pair").click()
    explorer.page.locator("#findings .spinner").wait_for()
    assert explorer.page.locator("#map circle").count()
    release.set()
    explorer.wait_until_idle()
    assert explorer.page.locator(".spinner:visible").count() == 0


def test_link_from_another_origin_opens_but_a_frame_does_not(explorer, start_server):
    url = f"{explorer.origin}/person?dataset=loans&row=1007"
    body = f'<a href="{url}">open</a><iframe src="{url}"></iframe>'
    page = explorer.page
    page.goto(f"http://127.0.0.1:{start_server(Response(body, mimetype='text/html')).port}/")
    assert page.frames[1].locator("#answers").count() == 0
    page.get_by_text("open").click()
    explorer.wait_until_idle()
    assert explorer.get_control("row").input_value() == "1007"


def test_charts_are_saved_as_images(explorer):
    explorer.open_step("tickets", "pair")
    with Image.open(explorer.download_file(explorer.page.get_by_text("PNG"))) as image:
        assert image.width > 1200
        assert len(image.getcolors(1 << 24)) > 100
    path = explorer.download_file(explorer.page.get_by_text("SVG"))
    text = "".join(ElementTree.parse(path).getroot().itertext())
    assert "<b>refunded</b>" in text
    assert "T/0" not in path.read_text("utf-8")


@pytest.mark.parametrize("size", [(1366, 768), (900, 768)])
def test_keyboard_reaches_each_step_and_long_names_fit(explorer, size):
    page = explorer.page
    page.set_viewport_size({"width": size[0], "height": size[1]})
    explorer.open_step("tickets", "person")
    page.keyboard.press("Tab")
    answers = ["#recommendation .lead", "#pair-summary", "[data-feature] text", "#answers"]
    for step, answer in zip(STEPS, answers, strict=True):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        explorer.wait_until_idle()
        box = page.locator(f"#step-{step} {answer}").first.bounding_box()
        assert box["y"] + box["height"] < size[1]
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        assert page.locator("svg text").evaluate_all(FIND_CLIPPED_TEXTS) == []
        assert page.locator("img, i").count() == 0
