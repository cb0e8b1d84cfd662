"""The values that a sentence states, by kind. A correction mostly gives another value of the same kind."""

import re
from functools import lru_cache

from memory_skills.text.dates import MONTHS, WEEKDAYS

_NUMBER = (
    r"(?:\d+(?:[.,]\d+)*|\b(?:an?|one|two|three|four|five|six"
    r"|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|sixty)\b)"
)
RUSSIAN_MONTHS = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря".split()
_MONTH = "|".join([*(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS), *RUSSIAN_MONTHS])
_KINDS = {
    "date": (
        rf"\b\d\d?(?:st|nd|rd|th|\.)? (?:of )?(?:{_MONTH})\b"
        rf"|\b(?:{_MONTH}) \d\d?|\d+\s?[月월]\s?\d+|\bthe \d\d?(?:st|nd|rd|th)\b"
    ),
    "weekday": (
        rf"{'|'.join(WEEKDAYS)}|понедельник|вторник|\bсред[аыуе]|четверг"
        r"|пятниц|суббот|воскресен|[月火水木金土日]曜|(?:周|星期)[一二三四五六日]|.요일"
    ),
    "clock": (
        r"\bat \d\d?\b(?![:.,]\d|%| ?[ap]m| (?!now)\w)|\d\d?:\d\d|\d\d? ?[ap]m\b"
        r"|\d+[時点시](?!間)|\b(?:noon|midnight)\b|\d+ (?:утра|вечера|uhr)"
    ),
    "duration": (
        rf"{_NUMBER}[ -]?(?:ms\b|s\b|h\b|sec|min|hour|day|week|month"
        r"|year|сек|мин|час|дн|ден|недел|месяц|秒|分|時間|日間|週間|[かヶ]月|天|小时)"
    ),
    "money": rf"[$€£¥] ?\d[\d,.]*|{_NUMBER}k? ?(?:euro|dollar|pound|cent|quid|руб|тыс|円|万|元|€)",
    "size": r"\d+ ?(?:[kmgt]i?b\b|[кмгт]б\b)",
    "share": r"\d+ ?(?:%|percent|процент)",
    "version": r"\bv?\d+\.\d+(?:\.\d+)*\b|\bv\d+",
    "code": r"`[^`]+`|\b\w+(?:[_/]\w+)+|#[\w-]+",
}


@lru_cache(maxsize=4096)
def values(text: str) -> dict[str, frozenset[str]]:
    rest, found = text.lower(), {}
    for kind, pattern in _KINDS.items():
        if matches := re.findall(pattern, rest):
            found[kind] = frozenset(matches)
            rest = re.sub(pattern, " ", rest)
    return found | ({"number": frozenset(numbers)} if (numbers := re.findall(r"\d+", rest)) else {})
