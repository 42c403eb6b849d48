import numpy as np
import pytest

from neural_ctrl_ros.reports.thinning import peak_rows, thinned


@pytest.mark.parametrize("count", [1001, 54_321])
def test_lone_peaks_of_every_column_and_both_ends_are_kept(count):
    values = np.random.default_rng(0).normal(size=(count, 2))
    values[[17, 500, count - 2], [0, 1, 0]] = 50, -50, -50
    values[18] = np.nan
    rows = peak_rows(values, 200)
    assert len(rows) <= 200 and (np.diff(rows) > 0).all()
    assert {0, 17, 500, count - 2, count - 1} <= set(rows)


def test_no_line_crosses_a_gap():
    times = np.concatenate([np.arange(0, 10, 0.01), np.arange(20, 30, 0.01)])
    x, y = thinned(times, np.sin(times), 100)
    (gap,) = np.flatnonzero(np.isnan(y))
    assert (x[gap - 1], x[gap + 1]) == pytest.approx((9.99, 20))
