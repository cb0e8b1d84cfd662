"""The templates' environment and filters. Everything is escaped, and a missing variable is an error."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from unicodedata import category

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from memory_skills.apps.web.shown import as_shown
from memory_skills.text.plain import plural
from memory_skills.text.words import folded
from memory_skills.values import CATEGORIES, MERGED, Question, Section, ended_on, moment_of, title_of

_PLACES = {
    "review": ("/review", "Review"),
    "log": ("/history", "History"),
    "undo": ("/history", "Undo in History"),
    "list": ("/", "Facts"),
    "search": ("/", "Search"),
    "status": ("/overview", "Overview"),
    "doctor": ("/overview", "the checks in Overview"),
    "restore": ("/?status=forgotten", "Restore in Deleted"),
}
_FACT_ID = r"(?=[a-z]*\d)[a-z0-9]{6,12}"
_FOR_A_FACT = {"forget": ("/delete", "delete it"), "why": ("", "Its page"), "restore": ("", "restore it")}
# What is in quotation marks is a person's text.
_PIECES = re.compile(rf"(“.*?”|`memskills [^`]+`|^{_FACT_ID}(?= (?:is|no longer|waits|has|was) ))")


# Not marks to Unicode, but part of the letter before them: half-width dakuten, and Hangul's vowels and finals.
_JOINING = re.compile("[\uff9e\uff9f\u1160-\u11ff]")


def with_links(message: str) -> Markup:
    """Messages are written for a terminal. Here, an id or a command that the page can do becomes a link."""
    message = message.replace(" `memskills list` and `memskills search` show the ids.", "")
    message = message.replace(" `memskills log` shows the ids.", "")
    return Markup().join(_linked(piece) if n % 2 else piece for n, piece in enumerate(_PIECES.split(message)))


def _linked(piece: str) -> str:
    if piece.startswith("“"):
        return piece
    if not piece.startswith("`"):
        return _link(f"/facts/{piece}", "This fact")
    command, *arguments = piece.strip("`").split()[1:] or [""]
    are_ids = all(re.fullmatch(_FACT_ID, argument) for argument in arguments)
    if are_ids and len(arguments) == 1 and command in _FOR_A_FACT:
        ending, label = _FOR_A_FACT[command]
        return _link(f"/facts/{arguments[0]}{ending}", label, is_sheet=bool(ending))
    if are_ids and command in _PLACES:
        return _link(*_PLACES[command])
    return Markup("<code>{}</code>").format(piece.strip("`"))


def _link(path: str, label: str, *, is_sheet: bool = False) -> Markup:
    return Markup('<a href="{}"{}>{}</a>').format(path, " data-sheet-link" * is_sheet, label)


def marked(text: str, words: Iterable[str], *, from_start: bool = False) -> Markup:
    """Marks the `words`, which are folded. With `from_start`, a spaced word has to begin with one."""
    start = r"(?<![a-z0-9а-я])" if from_start else ""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    if not longest_first:
        return Markup.escape(text)
    pattern = "|".join((start if word < "\u0500" else "") + re.escape(word) for word in longest_first)
    letters = [(folded(text[first:end]), first, end) for first, end in _letters(text)]
    places = [(first, end) for letter, first, end in letters for _ in letter]
    html, done = Markup(), 0
    for found in re.finditer(pattern, "".join(letter for letter, _, _ in letters)):
        first, end = max(places[found.start()][0], done), places[found.end() - 1][1]
        html += Markup("{}<mark>{}</mark>").format(text[done:first], text[first:end])
        done = end
    return html + text[done:]


def _letters(text: str) -> list[tuple[int, int]]:
    """Where each begins and ends, with its accents."""
    starts = [n for n, char in enumerate(text) if not (n and (category(char)[0] == "M" or _JOINING.match(char)))]
    return list(zip(starts, [*starts[1:], len(text)], strict=False))


def _day(time: str) -> str:
    day = datetime.fromisoformat(time)
    return f"{day.day} {day:%b %Y}"


def _moment(time: str) -> str:
    """In this machine's time zone."""
    local = datetime.fromtimestamp(moment_of(time), UTC).astimezone()
    return f"{_day(local.isoformat())}, {local:%H:%M}"


def _ago(time: str) -> str:
    seconds = datetime.now(UTC).timestamp() - moment_of(time)
    units = ((unit, int(seconds // size)) for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)))
    return next((f"{plural(count, unit)} ago" for unit, count in units if count > 0), "just now")


_ENVIRONMENT = Environment(
    loader=PackageLoader("memory_skills.apps.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


_ENVIRONMENT.filters.update(day=_day, moment=_moment, ago=_ago, plural=plural, thousands="{:,}".format)


_ENVIRONMENT.filters.update(as_shown=as_shown, with_links=with_links, marked=marked, agent=title_of)


_ENVIRONMENT.filters.update(ended=lambda fact: ended_on(fact, date.today()))


_ENVIRONMENT.globals.update(CATEGORIES=CATEGORIES, MERGED=MERGED)


_ENVIRONMENT.tests.update(
    section=lambda fact: isinstance(fact, Section), question=lambda fact: isinstance(fact, Question)
)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
