"""The six datasets from the UCI repository."""

from pathlib import Path

import pandas as pd

from modeltradeoff.data.dataset import Dataset

_ADULT = """age workclass fnlwgt education education_num marital_status occupation relationship race
sex capital_gain capital_loss hours_per_week native_country income"""
_MAGIC = "fLength fWidth fSize fConc fConc1 fAsym fM3Long fM3Trans fAlpha fDist class"
_COLORS = (
    "k:black n:brown b:buff h:chocolate c:cinnamon g:gray r:green o:orange p:pink u:purple e:red "
    "w:white y:yellow"
)
_SURFACES = "f:fibrous g:grooves y:scaly k:silky s:smooth"
_MUSHROOM = {
    "cap_shape": "b:bell c:conical x:convex f:flat k:knobbed s:sunken",
    "cap_surface": _SURFACES,
    "cap_color": _COLORS,
    "bruises": "t:yes f:no",
    "odor": "a:almond l:anise c:creosote y:fishy f:foul m:musty n:none p:pungent s:spicy",
    "gill_attachment": "a:attached d:descending f:free n:notched",
    "gill_spacing": "c:close w:crowded d:distant",
    "gill_size": "b:broad n:narrow",
    "gill_color": _COLORS,
    "stalk_shape": "e:enlarging t:tapering",
    "stalk_root": "b:bulbous c:club u:cup e:equal z:rhizomorphs r:rooted ?:?",
    "stalk_surface_above_ring": _SURFACES,
    "stalk_surface_below_ring": _SURFACES,
    "stalk_color_above_ring": _COLORS,
    "stalk_color_below_ring": _COLORS,
    "veil_type": "p:partial u:universal",
    "veil_color": _COLORS,
    "ring_number": "n:none o:one t:two",
    "ring_type": "c:cobwebby e:evanescent f:flaring l:large n:none p:pendant s:sheathing z:zone",
    "spore_print_color": _COLORS,
    "population": "a:abundant c:clustered n:numerous s:scattered v:several y:solitary",
    "habitat": "g:grasses l:leaves m:meadows p:paths u:urban w:waste d:woods",
}


def load_adult(*paths: Path) -> Dataset:
    """Read `adult.data`, with or without `adult.test`, whose first line is a comment."""
    table = pd.concat(
        pd.read_csv(path, names=_ADULT.split(), skipinitialspace=True, comment="|")
        for path in paths
    )
    is_high_income = table.pop("income").str.startswith(">")
    return Dataset.from_frame(table, is_high_income, table[["race", "sex"]])


def load_bank(path: Path) -> Dataset:
    """Read Bank Marketing, with all 20 inputs."""
    table = pd.read_csv(path, sep=";")
    return Dataset.from_frame(table.drop(columns="y"), table["y"] == "yes")


def load_magic(path: Path) -> Dataset:
    """Read the MAGIC telescope data. Gamma rays are the positive class."""
    table = pd.read_csv(path, names=_MAGIC.split())
    return Dataset.from_frame(table.drop(columns="class"), table["class"] == "g")


def load_mushroom(path: Path) -> Dataset:
    """Read Mushroom, with its one-letter codes spelled out."""
    table = pd.read_csv(path, names=["class", *_MUSHROOM])
    features = {
        name: table[name].map(dict(pair.split(":") for pair in levels.split()))
        for name, levels in _MUSHROOM.items()
    }
    return Dataset.from_frame(pd.DataFrame(features), table["class"] == "p")


def load_musk(path: Path) -> Dataset:
    """Read Musk without its two name columns, which leak the label."""
    table = pd.read_csv(path, header=None)
    return Dataset.from_frame(_number_columns(table.iloc[:, 2:-1], "f"), table.iloc[:, -1] == 1)


def load_german(path: Path) -> Dataset:
    """Read the numeric version of German Credit, whose columns upstream does not name."""
    table = pd.read_csv(path, sep=r"\s+", header=None)
    return Dataset.from_frame(
        _number_columns(table.iloc[:, :-1], "attribute_"), table.iloc[:, -1] == 2
    )


def _number_columns(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    return table.set_axis([f"{prefix}{i + 1}" for i in range(table.shape[1])], axis=1)
