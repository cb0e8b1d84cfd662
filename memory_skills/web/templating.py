"""The templates' environment. Everything is escaped, and a missing variable is an error."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from memory_skills.store.layout import CATEGORIES, is_document
from memory_skills.text.plain import plural
from memory_skills.web.shown import as_shown


def _day(time: str) -> str:
    day = datetime.fromisoformat(time)
    return f"{day.day} {day:%b %Y}"


def _moment(time: str) -> str:
    """In this machine's time zone."""
    moment = datetime.fromisoformat(time)
    local = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone()
    return f"{_day(local.isoformat())}, {local:%H:%M}"


_ENVIRONMENT = Environment(
    loader=PackageLoader("memory_skills.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters.update(day=_day, moment=_moment, plural=plural, as_shown=as_shown, thousands="{:,}".format)
_ENVIRONMENT.globals.update(CATEGORIES=CATEGORIES, is_document=is_document)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
