"""The templates' environment. Everything is escaped, and a missing variable is an error."""

from datetime import UTC, date, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from memory_skills.apps.web.marking import marked
from memory_skills.apps.web.messages import with_links
from memory_skills.apps.web.shown import as_shown
from memory_skills.text.plain import plural
from memory_skills.values import CATEGORIES, MERGED, Question, Section, ended_on, moment_of, title_of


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
