"""Compares the rows that the program reads from a file with those that it should read."""

import numpy as np
from program import refused, stream

OPTIONS = "--micro-clusters 20 --normalize none --skip-bad-rows --force"


def assert_rows(line, *columns):
    """The input gives the result of these columns, in which NaN is a missing value."""
    rows = np.column_stack(columns).astype(float)
    whole = rows[~np.isnan(rows).any(axis=1)]
    np.save("expected.npy", whole)
    expected = stream(f"expected.npy --columns 1-{rows.shape[1]} {OPTIONS}", out="expected")
    found = stream(f"{line} {OPTIONS}")
    assert found.summary["points"] == len(whole)
    assert found.summary["skipped_rows"] == len(rows) - len(whole)
    assert found.micro["weight"].tolist() == expected.micro["weight"].tolist()
    assert np.allclose(found.centroids, expected.centroids, rtol=1e-9, atol=1e-9)
    return found


def refusal(line):
    return refused(f"stream {line} -o refused", status=1)
