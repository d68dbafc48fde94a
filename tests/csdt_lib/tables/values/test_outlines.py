import pyarrow as pa
import pytest

from csdt_lib.tables.values.outlines import Outlines


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["95", "0.123", "10", "05"], {"11", "0.111", "01"}),
        (["-0,05 €", "2e-09", "/:"], {"-0,01 €", "1e-01", "/:"}),
        (["", " ", None, "NULL"], set()),
        ([], set()),
    ],
)
def test_outlines(cells, expected):
    assert Outlines.of(pa.array(cells, pa.string())).texts == expected
    assert Outlines.of(pa.array(["777", *cells, "8"], pa.large_string())[1:-1]).texts == expected
