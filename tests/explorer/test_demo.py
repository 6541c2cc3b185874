"""The command on the results of both demos, from the models to one person."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo_origin(demo_results):
    command = [Path(sys.executable).with_name("modeltradeoff"), "explore", demo_results]
    command += ["--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            assert server.stdout.readline() == "Datasets: demo, demo_regression\n"
            yield origin
        finally:
            server.terminate()


def open_dataset(tab, origin, name):
    tab.page.goto(origin)
    tab.click_link(re.compile(f"^{name}$"))


def read_predictions(directory):
    row_ids = pd.read_csv(directory / "test_groups.csv")["row"]
    return pd.read_csv(directory / "test_predictions.csv").set_axis(row_ids.astype(str))


def test_demo_leads_from_the_models_to_one_person(tab, demo_origin, demo_results):
    table = read_predictions(demo_results / "demo")
    differs = table["RF"] != table["MLP"]
    open_dataset(tab, demo_origin, "demo")
    cell = tab.page.locator("#agreement a", has_text="RF and MLP").locator("text")
    assert cell.text_content() == f"{100 - 100 * differs.mean():.0f}"
    tab.click_center(cell)

    tab.click_link("2. Pair")
    expected = f"RF and MLP give different answers on {differs.sum():,} of {len(table):,} rows"
    assert expected in tab.get_text("#pair-summary")
    assert differs[tab.check_point_clicks(2)].all()
    tab.click_center(tab.page.locator("#findings a").first)
    assert differs[tab.check_point_clicks(3)].all()

    tab.click_link("3. Cohorts")
    for (a, b), count in table[differs].groupby(["RF", "MLP"]).size().items():
        assert f"RF: {a}, MLP: {b} ({count:,} rows)" in tab.get_text("#cohorts .legend")
    assert tab.page.locator("#cohorts .arrow").count()

    tab.click_link("4. Person")
    row = table.loc[tab.get_control("row").input_value()]
    for model in ("RF", "MLP"):
        verdict = "right" if row[model] == row["Y"] else "wrong"
        assert f"{model} says “{row[model]}”, which is {verdict}" in tab.get_text("#answers")
    changed_feature = tab.get_text(".counterfactual b").split()[0]
    tab.click_center(tab.get_control(f"lock.{changed_feature}"))
    assert changed_feature not in tab.get_text(".counterfactual")
    tab.enter_text("edit.age", "old")
    assert "age must be a number" in tab.get_text("#fields")
    tab.enter_text("edit.age", "63")
    assert "for the edited row" in tab.get_text("#answers")
    assert "age = 63" in tab.get_text("#person")


def test_regression_demo_opens_contested_rows_with_their_amounts(tab, demo_origin, demo_results):
    table = read_predictions(demo_results / "demo_regression")
    open_dataset(tab, demo_origin, "demo_regression")
    tab.click_link("2. Pair")
    a, b = (tab.parameters[side] for side in "ab")
    tolerance = float(re.search(r"differ by ([\d.]+)", tab.get_text("#pair-summary"))[1])
    rows = table.loc[tab.check_point_clicks(3)]
    assert ((rows[a] - rows[b]).abs() >= tolerance).all()

    tab.click_link("4. Person")
    tab.enter_text("row", rows.index[0])
    assert f": {rows['Y'].iloc[0]:g}. Bands: low (under 1.5)" in tab.get_text("#truth")
    assert f"{a} predicts {rows[a].iloc[0]:.4g}," in tab.get_text("#answers")
    assert tab.page.locator(".counterfactual").count() == 2
