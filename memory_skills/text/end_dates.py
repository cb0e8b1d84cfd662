"""The last day on which a statement holds, if it names one: "on leave until 3 March"."""

import re
from contextlib import suppress
from datetime import date

from memory_skills.text.dates import MONTHS

_OTHER_MONTHS = (
    "янв фев мар апр ма[яй] июн июл авг сен окт ноя дек",
    "januar februar märz april mai juni juli august september oktober november dezember",
)
_HINTS = ("until", "till", " through ", " thru ", " to ", "до ", " по ", "まで", " bis ")
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_ENDS = r"\b(?:until|till|through|thru|до|по|bis(?: zum)?|(?:off|away|out|leave|holiday|vacation) from [\w ]{1,16} to) "


def end_date(text: str, said: str) -> str:
    """ISO 8601, or empty. Without a year, it is the first such day from `said` on."""
    lowered = text.lower()
    if not said or not any(hint in lowered for hint in _HINTS) or not any(map(str.isdigit, text)):
        return ""
    with suppress(ValueError):
        if found := re.search(r"(\d\d?)月(\d\d?)日まで(?!に)", text):
            return _next(int(found[1]), int(found[2]), said)
        for opening in re.finditer(_ENDS, lowered):
            rest = lowered[opening.end() :]
            # "Not until 3 March" and "postponed until 3 March" name a beginning.
            is_start = re.search(r"\b(?:not|postponed|delayed|wait)(?: \w+)? $", lowered[: opening.start()])
            if not is_start and (day := _day_in(rest, said)):
                return day
    return ""


def _day_in(rest: str, said: str) -> str:
    if found := re.match(r"(?:[\w ]{1,25}\((?:[\d-]{10} to )?)?(\d{4}-\d\d-\d\d)", rest):
        return date.fromisoformat(found[1]).isoformat()
    found = re.match(
        rf"(?:\w+day,? )?(?:the )?(?:{_DAY} (?:of )?([^\W\d]+)|([a-z]+)\.? (?:the )?{_DAY}\b)(?:,? (\d{{4}}))?", rest
    )
    if not found or not (month := _month(found[2] or found[3])):
        return ""
    day = int(found[1] or found[4])
    return date(int(found[5]), month, day).isoformat() if found[5] else _next(month, day, said)


def _month(word: str) -> int:
    english = (number for number, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word))
    others = (n for names in _OTHER_MONTHS for n, name in enumerate(names.split(), 1) if re.match(name, word))
    return next(english, 0) or next(others, 0)


def _next(month: int, day: int, said: str) -> str:
    start = date.fromisoformat(said)
    end = date(start.year, month, day)
    # A day that has only just passed is not meant for next year.
    return (end if (start - end).days < 60 else end.replace(year=start.year + 1)).isoformat()
