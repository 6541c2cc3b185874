"""The processor time of the explorer's clicks, on Adult and on 1,000,000 rows.

Run: python benchmarks/explorer.py [DIRECTORY ...]

With directories, it measures those stored comparisons. It needs `chromium` on the PATH. `answer` is
the server's time for the page that a click first shows, `searches` its time for the parts that
follow under a spinner, and `render` the time of the browser's main thread for all of them.
"""

import logging
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import pandas as pd
from common import get_authors_path, measure_cpu_seconds, print_table
from playwright.sync_api import sync_playwright
from scipy.special import expit
from threadpoolctl import threadpool_limits
from werkzeug.serving import make_server

from modeltradeoff import Comparison, cli
from modeltradeoff.explorer.app import create_app
from modeltradeoff.explorer.catalog import Catalog

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def save_adult(directory):
    cli.main(
        ["compare", str(get_authors_path("adult")), "--groups", "sex", "--out", str(directory)]
    )
    return directory


def save_long_comparison(directory, row_count=1_000_000, feature_count=50, model_count=20):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(row_count, feature_count)).round(3)).add_prefix("x")
    scores = X.to_numpy() @ 2.0 ** -np.arange(feature_count)
    y = (scores + rng.normal(0, 0.5, row_count) > 0).astype(int)
    outputs = {f"M{i}": expit(scores + 0.1 * X[f"x{i + 1}"]) for i in range(model_count)}
    X["region"] = rng.choice(["north", "east", "south", "west"], row_count)
    Comparison(X, outputs, y, groups=["region"]).save(directory)
    return directory


def list_clicks(page, rival):
    def click(selector):
        return lambda: page.locator(selector).first.click()

    def select(name, **option):
        return lambda: page.locator(f"#{name}").select_option(**option)

    def enter(name, text):
        def enter_text():
            page.locator(f"#{name}").fill(text)
            page.keyboard.press("Enter")

        return enter_text

    return {
        "change the margin": enter("margin", "0.02"),
        "change the metric": select("metric", value="balanced_accuracy"),
        "reset the settings": click("text=Reset settings"),
        "choose B": select("b", value=rival),
        "open the pair": click("text=2. Pair"),
        "choose a rule": click("#findings a"),
        "open a point": click("#map .contested circle"),
        "next row": click("text=Next contested row"),
        "one class's density": select("density", value="1"),
        "open the cohorts": click("text=3. Cohorts"),
        "left cohort: all rows": select("cohort1", value="all"),
        "right cohort: agreement": select("cohort2", value="agree"),
        "order by median": select("order", value="median"),
        "sort all rows": click("#rows thead th:nth-last-child(2) a"),
        "next page": click("text=Next page"),
        "open the models": click("text=1. Models"),
        "choose another pair": click("#agreement a:nth-last-of-type(1) text"),
        "open that pair": click("text=2. Pair"),
    }


def measure_clicks(browser, directory):
    catalog = Catalog(directory)
    load_seconds, workspace = measure_cpu_seconds(catalog.get_workspace, catalog.names[0])
    print(f"{directory.name}: loaded in {load_seconds:.1f} s")
    rival = workspace.stored.findings["b"].iloc[0]
    app = create_app(catalog)
    seconds = {}

    def time_request(environ, start_response):
        start = time.thread_time()
        response = app(environ, start_response)
        seconds["searches" if "HTTP_X_SEARCH" in environ else "answer"] += (
            time.thread_time() - start
        )
        return response

    server = make_server("127.0.0.1", 0, time_request, threaded=True)
    Thread(target=server.serve_forever).start()
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def get_render_seconds():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    records = []
    actions = {"first view": lambda: page.goto(f"http://127.0.0.1:{server.port}/", timeout=0)}
    try:
        for name, action in (actions | list_clicks(page, rival)).items():
            seconds |= {"answer": 0.0, "searches": 0.0}
            start = get_render_seconds() if records else 0
            action()
            page.locator("body[aria-busy=false]").wait_for(timeout=0)
            records.append({"click": name, **seconds, "render": get_render_seconds() - start})
    finally:
        server.shutdown()
    print_table(records)


def main(directories):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with TemporaryDirectory() as root, sync_playwright() as playwright, threadpool_limits(1):
        directories = directories or [
            save_adult(Path(root, "adult")),
            save_long_comparison(Path(root, "long")),
        ]
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        for directory in directories:
            measure_clicks(browser, directory)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
