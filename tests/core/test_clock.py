import pytest

from worklog.core import clock

SPELLINGS = {
    0: "1970-01-01T00:00:00.000Z",
    -1: "1969-12-31T23:59:59.999Z",
    86_399_007: "1970-01-01T23:59:59.007Z",
    365 * clock.DAY + 3_723_040: "1971-01-01T01:02:03.040Z",
}


@pytest.mark.parametrize(("at", "text"), SPELLINGS.items())
def test_an_instant_is_written_in_utc_with_milliseconds(at, text):
    assert clock.iso(at) == text
