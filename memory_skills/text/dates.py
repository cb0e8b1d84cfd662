"""Dates in a sentence: relative ones that are pinned down, the span that is asked for, the day on which it ends."""

import re
from contextlib import suppress
from datetime import date, timedelta

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()

_NUMBERS = {word: n for n, word in enumerate("zero one two three four five six seven eight nine ten".split())}
_NUMBERS |= {"a": 1, "an": 1, "a couple of": 2}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAY_OFFSETS = {
    -2: "the day before yesterday|позавчера|vorgestern|avant-hier|anteayer|一昨日|おととい|前天|그저께",
    -1: "yesterday|last night|вчера|gestern|ayer|ontem|ieri|昨日|昨天|어제",
    0: "today|tonight|this morning|this afternoon|сегодня|heute|aujourd'hui|hoy|hoje|oggi|今日|本日|今天|오늘",
    2: "the day after tomorrow|послезавтра|übermorgen|après-demain|pasado mañana|明後日|あさって|后天|모레",
    1: "tomorrow|завтра|demain|amanhã|domani|明日|明天|내일",
}
_PERIODS = {
    ("week", -1): "last week|прошлой неделе|letzte woche|semaine dernière|semana pasada|先週|上周|지난주|지난 주",
    ("week", 0): "this week|этой неделе|diese woche|cette semaine|esta semana|今週|本周|这周|이번 주",
    (
        "week",
        1,
    ): "next week|следующей неделе|следующей недели|nächste woche|semaine prochaine|próxima semana|来週|下周|다음 주",
    ("month", -1): "last month|прошлом месяце|letzten monat|mois dernier|mes pasado|先月|上个月|지난달",
    ("month", 0): "this month|этом месяце|diesen monat|este mes|今月|这个月|이번 달",
    (
        "month",
        1,
    ): "next month|следующем месяце|следующего месяца|nächsten monat|mois prochain|próximo mes|来月|下个月|다음 달",
    ("year", -1): "last year|прошлом году|letztes jahr|année dernière|año pasado|去年|昨年|작년",
    ("year", 1): "next year|следующем году|nächstes jahr|année prochaine|próximo año|来年|明年|내년",
}
_COUNT = r"(\d{1,3}|a couple of|an?|one|two|three|four|five|six|seven|eight|nine|ten) (day|week|month|year)s?"

Span = tuple[date, date]

_OTHER_MONTHS = (
    "янв фев мар апр ма[яй] июн июл авг сен окт ноя дек",
    "januar februar märz april mai juni juli august september oktober november dezember",
)
_HINTS = ("until", "till", " through ", " thru ", " to ", "до ", " по ", "まで", " bis ")
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_ENDS = r"\b(?:until|till|through|thru|до|по|bis(?: zum)?|(?:off|away|out|leave|holiday|vacation) from [\w ]{1,16} to) "


def pin_dates(text: str, today: date) -> str:
    """Put the date after each relative one: "next Friday (2026-03-13)". The speaker's words stay."""
    for end, (first, last) in reversed(_relative_spans(text, today)):
        days = (last - first).days
        label = first.isoformat()[: 4 if days > 300 else 7 if days > 20 else 10]
        text = f"{text[:end]} ({label}{f' to {last}' if 0 < days <= 20 else ''}){text[end:]}"
    return text


def without_pinned_dates(text: str) -> str:
    return re.sub(r" \(\d{4}(?:-\d\d){0,2}(?: to [\d-]{10})?\)", "", text) if "(" in text else text


def asked_span(text: str, today: date) -> Span | None:
    """The days that a question is about, if it names any."""
    lowered = text.lower()
    if found := re.search(r"\b(\d{4})-(\d\d)-(\d\d)\b", lowered):
        return _calendar_span(*map(int, found.groups()))
    if month := next((name for name in MONTHS if name in lowered and _names_month(lowered, name)), None):
        found = re.search(
            rf"(?:\b(\d\d?)(?:st|nd|rd|th)? (?:of )?)?{month},?(?: (\d\d?)(?:st|nd|rd|th)?\b,?)?(?: (\d{{4}}))?",
            lowered,
        )
        assert found
        number = MONTHS.index(month) + 1
        return _calendar_span(
            int(found[3] or today.year - (number > today.month)), number, int(found[1] or found[2] or 0)
        )
    spans = _relative_spans(text, today)
    return spans[0][1] if spans else None


def _names_month(lowered: str, name: str) -> bool:
    return bool(re.search(r"(?:\bin|\bof|\d) may\b|\bmay,? \d" if name == "may" else rf"\b{name}\b", lowered))


def _calendar_span(year: int, month: int, day: int) -> Span | None:
    try:
        return (date(year, month, day),) * 2 if day else _period("month", 0, date(year, month, 1))
    except ValueError:
        return None


def _relative_spans(text: str, today: date) -> list[tuple[int, Span]]:
    """Where each relative date ends in the text, and the days it means."""
    lowered = text.lower() if len(text.lower()) == len(text) else text
    found: dict[int, Span] = {}
    for offset, names in _DAY_OFFSETS.items():
        for end in _ends(names, lowered):
            found.setdefault(end, (today + timedelta(offset),) * 2)
    for (unit, offset), names in _PERIODS.items():
        for end in _ends(names, lowered):
            found.setdefault(end, _period(unit, offset, today))
    if " ago" in lowered:
        for match in re.finditer(rf"\b{_COUNT} ago\b", lowered):
            found[match.end()] = _shifted(today, -int(_NUMBERS.get(match[1], match[1])), match[2])
    if any(unit in part[:24] for part in lowered.split(" in ")[1:] for unit in _UNIT_DAYS):
        for match in re.finditer(rf"\b(?:is|due|starts?|ends?|expires?|leaves?|ships?) in {_COUNT}\b", lowered):
            found[match.end()] = _shifted(today, int(_NUMBERS.get(match[1], match[1])), match[2])
    if any(f"{which} {name}" in lowered for name in WEEKDAYS for which in ("last", "next", "this", "coming")):
        for match in re.finditer(rf"\b(last|next|this|coming) ({'|'.join(WEEKDAYS)})\b(?! (?:of|in) )", lowered):
            ahead = (WEEKDAYS.index(match[2]) - today.weekday()) % 7
            offset = ahead - 7 if match[1] == "last" else ahead or (0 if match[1] == "this" else 7)
            found[match.end()] = (today + timedelta(offset),) * 2
    return sorted(found.items())


def _ends(names: str, lowered: str) -> list[int]:
    """Where one of the alternatives ends. Most texts hold none, which is found out without compiling a pattern."""
    if not (present := [name for name in names.split("|") if name in lowered]):
        return []
    letters = "a-z" if lowered.isascii() else "a-zа-я"
    pattern = rf"(?<![{letters}])(?<!the )(?:{'|'.join(present)})(?![{letters}'’])"
    return [match.end() for match in re.finditer(pattern, lowered)]


def _shifted(today: date, count: int, unit: str) -> Span:
    day = today + timedelta(count * _UNIT_DAYS[unit])
    return (day, day) if unit in ("day", "week") else _period(unit, 0, day)


def _period(unit: str, offset: int, today: date) -> Span:
    if unit == "week":
        monday = today + timedelta(7 * offset - today.weekday())
        return monday, monday + timedelta(6)
    if unit == "year":
        return date(today.year + offset, 1, 1), date(today.year + offset, 12, 31)
    month = today.year * 12 + today.month - 1 + offset
    return date(month // 12, month % 12 + 1, 1), date((month + 1) // 12, (month + 1) % 12 + 1, 1) - timedelta(1)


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
