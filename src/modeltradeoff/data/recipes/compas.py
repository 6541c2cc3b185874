"""ProPublica's COMPAS file. Its names, birth dates and case numbers are never passed on."""

from pathlib import Path

import numpy as np
import pandas as pd

from modeltradeoff.data.dataset import Dataset
from modeltradeoff.data.feature import Feature, Indicator

_JUVENILE = ["juv_fel_count", "juv_misd_count", "juv_other_count"]
_SEX = Feature("sex", "category", ("female", "male"), indicators=(Indicator("male", ("male",)),))
_CHARGE = Feature(
    "charge", "category", ("misdemeanor", "felony"), indicators=(Indicator("felony", ("felony",)),)
)


def _make_band_feature(name: str, starts: dict[str, int], *unmarked: int) -> Feature:
    indicators = tuple(Indicator(f"{name}_{suffix}", (start,)) for suffix, start in starts.items())
    return Feature(name, "band", (*unmarked, *starts.values()), indicators=indicators)


# Nine defendants are 16 or 17. As in the paper, none of the age columns marks them.
_AGE = _make_band_feature(
    "age", {"18_20": 18, "21_22": 21, "23_25": 23, "26_45": 26, "over_45": 46}, 16
)
_PRIORS = _make_band_feature("priors", {"0": 0, "1": 1, "2_3": 2, "over_3": 4})


def load_compas(path: Path, target: str = "two_year_recid") -> Dataset:
    """Build the paper's 14 binary features, with race, sex and age kept for group reports."""
    table = pd.read_csv(path).query("c_days_from_compas <= 30").reset_index()
    born = pd.to_datetime(table["dob"])
    screened = pd.to_datetime(table["screening_date"])
    before_birthday = screened.dt.strftime("%m%d") < born.dt.strftime("%m%d")
    age = _assign_bands(screened.dt.year - born.dt.year - before_birthday, _AGE)
    features = pd.DataFrame(
        {
            "male": table["sex"] == "Male",
            "felony": table["c_charge_degree"] == "F",
            **_AGE.decode_columns(age),
            "juvenile_felony": table["juv_fel_count"] > 0,
            "juvenile_misdemeanor": table["juv_misd_count"] > 0,
            "juvenile_record": table[_JUVENILE].sum(axis=1) > 0,
            **_PRIORS.decode_columns(_assign_bands(table["priors_count"], _PRIORS)),
        }
    ).astype(int)
    groups = table[["race", "sex"]].assign(age=[_AGE.format_value(band) for band in age])
    return Dataset.from_frame(features, table[target], groups, (_SEX, _CHARGE, _AGE, _PRIORS))


def _assign_bands(values: pd.Series, feature: Feature) -> np.ndarray:
    return np.digitize(values, feature.levels[1:]).astype(float)
