import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import expit

from modeltradeoff import Comparison


@pytest.fixture(scope="session")
def to_text():
    """Return a function that gives a block's text as a browser shows it, on one line."""

    def extract_text(block):
        return " ".join(BeautifulSoup(block.to_html(), "html.parser").get_text(" ").split())

    return extract_text


@pytest.fixture(scope="session")
def people():
    """`new` is less noisy than `old`, but scores women far too low."""
    rng = np.random.default_rng(0)
    row_count = 3000
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, row_count),
            "income": rng.normal(50, 15, row_count).round(1),
            "sex": rng.choice(["female", "male"], row_count, p=[0.2, 0.8]),
        }
    )
    score = (table.income - 50) / 8 + (table.age - 50) / 30
    table["repaid"] = np.where(rng.random(row_count) < expit(2 * score), "yes", "no")
    table["old"] = expit(score + rng.normal(0, 1.5, row_count))
    table["new"] = expit(score - 2 * (table.sex == "female"))
    table["noisy"] = expit(score + rng.normal(0, 3, row_count))
    return table


@pytest.fixture(scope="session")
def compare_people(people):
    def build_comparison(models=("old", "new", "noisy"), **options):
        options = {"metric": "accuracy", "groups": people[["sex"]]} | options
        return Comparison(people[["age", "income"]], people[list(models)], people.repaid, **options)

    return build_comparison


@pytest.fixture(scope="session")
def switch_tradeoff(compare_people):
    return compare_people(reference="old").tradeoff


@pytest.fixture(scope="session")
def prices():
    """`new` equals `current`, except that it charges women 60,000 more."""
    rng = np.random.default_rng(0)
    row_count = 1000
    table = pd.DataFrame(
        {
            "area": rng.uniform(40, 200, row_count).round(),
            "sex": rng.choice(["female", "male"], row_count),
        }
    )
    table["current"] = 3000 * table.area
    table["new"] = table.current + 60_000 * (table.sex == "female")
    table["price"] = table.current + rng.normal(0, 35_000, row_count)
    return table


@pytest.fixture(scope="session")
def price_comparison(prices):
    predictions = prices[["current", "new"]]
    return Comparison(prices[["area"]], predictions, prices.price, groups=prices[["sex"]])


@pytest.fixture(scope="session")
def four_classes():
    """Each class is a quadrant, and B takes the smaller half of "east" for "north"."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 100, (1600, 2)), columns=["u", "v"])
    names = np.array(["east", "north", "south", "west"])
    table["A"] = names[2 * (table.u >= 50) + (table.v >= 50)]
    table["B"] = table.A.mask((table.A == "east") & (table.u < 25), "north")
    table["Y"] = table.A.mask(rng.random(len(table)) < 0.2, rng.choice(names, len(table)))
    return table
