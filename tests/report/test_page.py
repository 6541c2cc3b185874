"""The page's layout in Chromium."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from modeltradeoff import Comparison

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")

# A4 less the page's margins of 16 mm, in CSS pixels.
PRINT_WIDTH = 672
PRINT_HEIGHT = 1001
LIST_OVERFLOWS = """() => [...document.querySelectorAll('body *:not(svg *)')]
    .filter(e => e.checkVisibility() && !e.matches('.mt-figure *') && !e.closest('thead'))
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || (e.clientWidth && e.scrollWidth > e.clientWidth + 1 && !e.matches('.mt-figure')))
    .map(e => `${e.tagName} ${e.textContent.slice(0, 80)}`)"""
MEASURE_FIGURES = """() => [...document.querySelectorAll('figure svg')].map(svg => {
    const box = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')];
    const sizes = texts.map(t => parseFloat(getComputedStyle(t).fontSize));
    const points = Math.min(...sizes) * box.width / svg.viewBox.baseVal.width * 0.75;
    return {right: box.right, height: box.height, points, title: svg.ariaLabel};
})"""


def pad_name(name):
    return name.rjust(40, "X").replace("XXXXX", "Model")


@pytest.fixture(scope="module")
def report_path(tmp_path_factory):
    """A page with rows, four classes, and 40-character names of every kind."""
    rng = np.random.default_rng(0)
    row_count = 1200
    X = pd.DataFrame(rng.normal(size=(row_count, 4)).round(2), columns=list(map(pad_name, "uvwx")))
    levels = list(map(pad_name, "fm"))
    groups = pd.DataFrame({pad_name(name): rng.choice(levels, row_count) for name in "gh"})
    classes = np.array(list(map(pad_name, "abcd")))
    logits = 3 * X.to_numpy()
    y = classes[(logits + rng.gumbel(size=logits.shape)).argmax(axis=1)]
    shift = np.outer(groups.iloc[:, 0] == levels[0], [4, 0, 0, 0])
    variants = [logits + shift, logits + rng.normal(0, 2, logits.shape), logits + 3 * shift]
    predictions = {pad_name(str(i)): softmax(values, axis=1) for i, values in enumerate(variants)}
    comparison = Comparison(X, predictions, y, groups=groups, metric="accuracy", margin=0.1)
    path = tmp_path_factory.mktemp("page") / "report.html"
    return comparison.report(path, pad_name("title"), tables=True, show_rows=True)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    arguments = ["--disable-background-networking"]
    if os.geteuid() == 0:
        arguments.append("--no-sandbox")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def open_page(browser, report_path):
    def load_page(width, media="screen"):
        page = browser.new_page(viewport={"width": width, "height": 768})
        page.emulate_media(media=media)
        page.goto(report_path.as_uri())
        return page

    return load_page


@pytest.mark.parametrize("width", [390, 768, 1366])
def test_nothing_overflows_on_screen(open_page, width):
    page = open_page(width)
    page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
    assert page.evaluate(LIST_OVERFLOWS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert min(figure["points"] for figure in page.evaluate(MEASURE_FIGURES)) >= 7


def test_print_unfolds_everything_and_fits_a4(open_page):
    page = open_page(PRINT_WIDTH, "print")
    assert page.evaluate("[...document.querySelectorAll('figure')].every(e => e.checkVisibility())")
    assert page.evaluate(LIST_OVERFLOWS) == []
    for figure in page.evaluate(MEASURE_FIGURES):
        assert figure["right"] <= PRINT_WIDTH + 1, figure
        assert figure["height"] <= PRINT_HEIGHT, figure
        assert figure["points"] >= 7.9, figure


def test_first_screen_holds_whole_recommendation(open_page):
    definitions = open_page(1366).locator("#recommendation > dl")
    box = definitions.bounding_box()
    assert definitions.locator("dt").all_inner_texts() == ["Why", "Runner-up", "Who loses"]
    assert box["y"] + box["height"] <= 768


def test_page_requests_no_other_file(browser, report_path):
    page = browser.new_page()
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(report_path.as_uri())
    assert urls == [report_path.as_uri()]
