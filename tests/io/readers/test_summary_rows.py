import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.readers.summary_rows import count_summary_rows

rng = np.random.default_rng(0)
SALES = pd.DataFrame(rng.integers(50, 400, (150, 3)), columns=["area", "target", "A"])
SALES.insert(0, "store", rng.integers(1, 9, 150))


def format_row(title, values):
    return ",".join([title, *(f"{value:.2f}" for value in values[1:])]) + "\n"


@pytest.mark.parametrize(
    "footer",
    [
        format_row("Total", SALES.sum()),
        format_row("", SALES.sum()),
        format_row("Yhteensä", SALES.sum()),
        format_row("Average", SALES.mean()),
        "\n" + format_row("Grand total", SALES.sum()) + format_row("Mean", SALES.mean()),
    ],
)
def test_read_table_summary_rows_are_dropped(read_text, footer):
    actual = read_text(SALES.to_csv(index=False) + footer)
    assert actual.to_dict("list") == SALES.to_dict("list")


def test_read_table_subtotal_raises(read_text):
    text = SALES[:70].to_csv(index=False) + format_row("North total", SALES[:70].sum())
    with pytest.raises(InputError, match="row 71 is a totals row"):
        read_text(text + SALES[70:].to_csv(index=False, header=False))


def test_read_table_unconfirmed_total_raises(read_text):
    with pytest.raises(InputError, match="row 151 is a totals row"):
        read_text(SALES.to_csv(index=False) + format_row("Total", 0.9 * SALES.sum()))


def test_read_table_brand_named_total_is_data(read_text):
    table = SALES.assign(store=["Shell"] * 149 + ["Total"])
    assert len(read_text(table.to_csv(index=False))) == 150


def test_count_summary_rows_random_tables_have_none():
    rng = np.random.default_rng(1)
    for _ in range(100):
        table = pd.DataFrame(rng.poisson(0.4, (rng.integers(5, 12), 4)))
        assert count_summary_rows(table.assign(plan="all")) == 0
