"""The RAND health insurance experiment, which is in the public domain and ships in statsmodels."""

from dataclasses import replace
from importlib.metadata import distribution

import numpy as np
import pandas as pd

from modeltradeoff.data.dataset import Dataset

_FILE = "statsmodels/datasets/randhie/src/randhie.csv"
_HEALTH_LEVELS = ("poor", "fair", "good", "excellent")
_AGE_GROUPS = ("0–17", "18–44", "45+")


def load_doctor_visits(person_count: int | None = None, min_visits: int | None = None) -> Dataset:
    """Read a row per person and full year. Spending is left out, because it leaks the visits.

    Parameters
    ----------
    person_count : int, optional
        How many people to draw at random. By default, all are kept.
    min_visits : int, optional
        The target is whether there were at least this many visits. By default, it is their number.
    """
    table = pd.read_csv(str(distribution("statsmodels").locate_file(_FILE)))
    table = table[table["time"] == 1].dropna(subset="educdec").sort_values(["zper", "year"])
    if person_count is not None:
        people = table["zper"].drop_duplicates().sample(person_count, random_state=0)
        table = table[table["zper"].isin(people)]
    is_rated = [table[flag] == 1 for flag in ("hlthp", "hlthf", "hlthg")]
    health_codes = np.select(is_rated, [0, 1, 2], 3)
    features = pd.DataFrame(
        {
            "age": table["xage"].astype(int),
            "sex": np.where(table["female"] == 1, "female", "male"),
            "income_thousands": (table["income"] / 1000).round(1),
            "education_years": table["educdec"].round().astype(int),
            "family_size": table["num"].astype(int),
            "coinsurance_percent": table["coins"].astype(int),
            "deductible_plan": table["idp"].astype(int),
            "health": pd.Categorical.from_codes(health_codes, _HEALTH_LEVELS, ordered=True),
            "chronic_conditions_index": table["disea"].round(1),
            "physical_limitation": (table["physlm"] >= 0.5).astype(int),
            "mental_health_index": table["mhi"].round().astype(int),
        }
    )
    age_codes = np.digitize(features["age"], [18, 45])
    age_groups = pd.Categorical.from_codes(age_codes, _AGE_GROUPS, ordered=True)
    groups = features[["sex"]].assign(age=age_groups)
    visits = table["mdvis"].astype(int)
    target = visits if min_visits is None else visits >= min_visits
    dataset = Dataset.from_frame(features, target, groups)
    return replace(dataset, entity_ids=pd.factorize(table["zper"])[0])
