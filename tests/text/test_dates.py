"""The day on which a statement ends."""

import pytest

from memory_skills.text.dates import end_date


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("Code freeze until January 5th.", "2027-01-05"),
        ("I'm off from 20 to 31 December.", "2026-12-31"),
        ("Away until next Friday (2026-12-11).", "2026-12-11"),
        ("Я в отпуске до 3 марта.", "2027-03-03"),
        ("12月18日まで休みです。", "2026-12-18"),
        ("The launch moved to 14 December.", ""),
        ("It does not start until 3 March.", ""),
        ("Retry until 5 attempts have failed.", ""),
    ],
)
def test_end_dates(text, end):
    assert end_date(text, "2026-12-01") == end
