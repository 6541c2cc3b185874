"""The names of the CSV files beside a report, which are checked before anything is computed."""

_TABLE_NAMES = (
    "agreement",
    "biplot",
    "by_target",
    "calibration",
    "churn",
    "clusters",
    "contested",
    "dendrogram",
    "density",
    "disparity",
    "information",
    "joint_labels",
    "landscape",
    "meta_model",
    "metrics",
    "precision_recall",
    "roc",
    "roles",
    "rules",
    "scores",
    "segments",
    "switch_[1-9]_*",
    "switch_[1-9][0-9]_*",
    "ties",
)
TABLE_FILE_PATTERNS = tuple(f"{name}.csv" for name in _TABLE_NAMES)


def list_row_files(show_rows: bool) -> list[str]:
    """Return the files that hold individual rows. With `show_rows`, the maps have points."""
    return ["contested.csv", "density.csv", "biplot.csv"] if show_rows else ["contested.csv"]
