"""Stored comparisons of four kinds, a server for them, and a browser."""

import shutil
from dataclasses import replace
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from werkzeug.serving import make_server

from modeltradeoff import Comparison
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.cli import main
from modeltradeoff.explorer.app import create_app
from modeltradeoff.explorer.catalog import Catalog
from modeltradeoff.io.signing import dump_signed

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
TIMEOUT_MS = 120_000


def fit_pipeline(estimator, X, y, numeric_columns=("age", "income", "debt")):
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(numeric_columns)),
        (OneHotEncoder(), ["housing"]),
    )
    return make_pipeline(encoder, estimator).fit(X, y)


def save_fitted_comparison(directory, comparison, pipelines):
    constraints = {"locked": ["age"], "down": ["debt"]}
    Comparison(Tradeoff(replace(comparison.data, constraints=constraints))).save(directory)
    for name, pipeline in pipelines.items():
        (directory / "models" / name).mkdir(parents=True)
        dump_signed(pipeline, directory / "models" / name / "pipeline.joblib")


@pytest.fixture(scope="session")
def applicants(loans):
    """Features with dates, missing values and six digits. Each row has an exact copy."""
    X = loans.iloc[:750, :4].assign(income=(loans.income * 3000).round().astype(int))
    X["debt"] = X["debt"].mask(X.index % 20 == 0)
    X["applied"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(X.index % 300, unit="D")
    return pd.concat([X, X]).set_axis(pd.RangeIndex(1000, 2500))


@pytest.fixture(scope="session")
def classifiers(applicants, loans):
    y = np.tile(loans.Y[:750], 2)
    return {
        "Linear": fit_pipeline(LogisticRegression(), applicants, y),
        "Twin": fit_pipeline(LogisticRegression(), applicants, y),
        "Tree": fit_pipeline(
            DecisionTreeClassifier(max_depth=4, min_samples_leaf=30, random_state=0),
            applicants,
            y * np.tile((loans.A == loans.B)[:750], 2),
        ),
    }


@pytest.fixture(scope="session")
def amounts(applicants):
    return (
        applicants.income / 100 + 12 * applicants.age + 400 * (applicants.housing == "own")
    ).round()


@pytest.fixture(scope="session")
def regressors(applicants, amounts):
    return {
        "Ridge": fit_pipeline(Ridge(), applicants, amounts),
        "Tree": fit_pipeline(
            DecisionTreeRegressor(max_depth=3, random_state=0), applicants, amounts
        ),
    }


@pytest.fixture(scope="session")
def tickets():
    """Three classes, long names, markup, a spreadsheet formula and many overlapping rows."""
    rng = np.random.default_rng(0)
    row_count = 3000
    classes = np.array(
        ["answered by the first line", "escalated to an engineer", "<b>refunded</b>"]
    )
    channels = ["=1+1", "<img src=x onerror=alert(1)>", "telephone call outside of office hours"]
    table = pd.DataFrame(
        {
            "ticket_id": [f"T/{number:05} &x" for number in range(row_count)],
            "number_of_earlier_contacts_within_the_last_twelve_months": rng.integers(
                0, 12, row_count
            ),
            "minutes waited": rng.integers(0, 30, row_count),
            "channel": rng.choice(channels, row_count),
        }
    )
    labels = table.iloc[:, 1].to_numpy() // 4
    is_changed = (table["minutes waited"] > 24) & (table["channel"] == "=1+1")
    table["outcome"] = classes[np.where(rng.random(row_count) < 0.15, (labels + 1) % 3, labels)]
    prefix = "gradient_boosted_trees_with_monotonic_constraints_"
    table[f"{prefix}2023"] = classes[labels]
    table[f"{prefix}2024"] = classes[(labels + is_changed + (rng.random(row_count) < 0.02)) % 3]
    table["<i>rules</i> & exceptions"] = classes[np.minimum(labels, 1)]
    return table


@pytest.fixture(scope="session")
def results(tmp_path_factory, loans, applicants, classifiers, amounts, regressors, tickets):
    """A directory with the datasets loans, amounts, tickets and unlabeled."""
    directory = tmp_path_factory.mktemp("results")
    options = {"groups": ["housing"], "entity_id": False}

    scores = {name: model.predict_proba(applicants)[:, 1] for name, model in classifiers.items()}
    y = np.array(["no", "yes"])[np.tile(loans.Y[:750], 2)]
    comparison = Comparison(applicants, scores, y, **options)
    save_fitted_comparison(directory / "loans", comparison, classifiers)

    values = {name: model.predict(applicants) for name, model in regressors.items()}
    comparison = Comparison(
        applicants, values, amounts.rename("limit"), cuts=[1800, 2400], **options
    )
    save_fitted_comparison(directory / "amounts", comparison, regressors)

    tickets.to_csv(directory / "tickets.csv", index=False)
    arguments = ["compare", directory / "tickets.csv", "--out", directory / "tickets"]
    arguments += ["--id", "ticket_id", "--label", "outcome", "--groups", "channel"]
    assert main([*map(str, arguments), "--models", ",".join(tickets.columns[-3:])]) == 0

    repeated = loans[:600].set_axis(np.arange(600) % 200)
    Comparison(repeated.iloc[:, :4], repeated[["A", "B"]]).save(directory / "unlabeled")
    return directory


@pytest.fixture(scope="session")
def catalog(results):
    return Catalog(results)


@pytest.fixture(scope="session")
def client(catalog):
    app = create_app(catalog)
    app.testing = True
    return app.test_client()


@pytest.fixture(scope="session")
def start_server(catalog):
    """Return a function that starts a server on a free port of the loopback interface."""
    servers = []

    def start_thread(app=None):
        server = make_server("127.0.0.1", 0, app or create_app(catalog), threaded=True)
        Thread(target=server.serve_forever).start()
        servers.append(server)
        return server

    yield start_thread
    for server in servers:
        server.shutdown()


@pytest.fixture(scope="session")
def origin(start_server):
    return f"http://127.0.0.1:{start_server().port}"


class Explorer:
    """A browser tab. Each action returns when the page and its searches have finished."""

    def __init__(self, page):
        self.page = page
        self.origin = ""

    @property
    def parameters(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def wait_until_idle(self):
        self.page.locator("body[aria-busy=false]").wait_for()

    def open_step(self, dataset, step, **parameters):
        self.page.goto(f"{self.origin}/{step}?{urlencode({'dataset': dataset, **parameters})}")
        self.wait_until_idle()

    def click_center(self, locator):
        """Click with the mouse at the element's center, whichever element is on top there."""
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.wait_until_idle()

    def click_link(self, name):
        self.click_center(self.page.get_by_role("link", name=name).first)

    def get_control(self, name):
        return self.page.locator(f'[name="{name}"]')

    def enter_text(self, name, text):
        self.get_control(name).fill(text)
        self.get_control(name).press("Enter")
        self.wait_until_idle()

    def select_option(self, name, value):
        self.get_control(name).select_option(value)
        self.wait_until_idle()

    def go_back(self):
        with self.page.expect_response(lambda response: response.request.resource_type == "fetch"):
            self.page.go_back()
        self.wait_until_idle()

    def get_text(self, selector):
        return " ".join(" ".join(self.page.locator(selector).all_text_contents()).split())

    def download_file(self, locator):
        with self.page.expect_download() as download:
            locator.click()
        return download.value.path()

    def check_point_clicks(self, count):
        """Click contested points, check that each opens its own row, and return the rows' ids."""
        points = self.page.locator("#map .contested circle")
        row_ids = []
        for index in np.linspace(0, points.count() - 1, count).astype(int).tolist():
            expected = points.nth(index).text_content().removeprefix("Row ")
            self.click_center(points.nth(index))
            assert self.get_control("row").input_value() == expected
            row_ids.append(expected)
            self.go_back()
        return row_ids


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET_BROWSER)


@pytest.fixture
def tab(browser):
    """A tab that must end without a script error or a request to another host."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(TIMEOUT_MS)
    page = context.new_page()
    urls = []
    errors = []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield Explorer(page)
    context.close()
    assert errors == []
    assert all(url.startswith(("http://127.0.0.1:", "data:", "blob:")) for url in urls)


@pytest.fixture
def explorer(tab, origin):
    tab.origin = origin
    return tab
