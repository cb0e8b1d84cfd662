"""The templates' environment. Everything is escaped, and a missing variable is an error."""

import re
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from memory_skills.store.facts import moment_of
from memory_skills.store.layout import CATEGORIES, TRACKED, is_document
from memory_skills.text.plain import plural
from memory_skills.web.shown import as_shown


def _day(time: str) -> str:
    day = datetime.fromisoformat(time)
    return f"{day.day} {day:%b %Y}"


def _moment(time: str) -> str:
    """In this machine's time zone."""
    local = datetime.fromtimestamp(moment_of(time), UTC).astimezone()
    return f"{_day(local.isoformat())}, {local:%H:%M}"


def _with_commands(message: str) -> Markup:
    """Messages are written for a terminal, and name commands in backticks."""
    pieces = re.split(r"`(memskills [^`]+)`", message)
    return Markup().join(Markup("<code>{}</code>").format(piece) if n % 2 else piece for n, piece in enumerate(pieces))


_ENVIRONMENT = Environment(
    loader=PackageLoader("memory_skills.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters.update(
    day=_day, moment=_moment, plural=plural, as_shown=as_shown, thousands="{:,}".format, with_commands=_with_commands
)
_ENVIRONMENT.globals.update(CATEGORIES=CATEGORIES, TRACKED=TRACKED, is_document=is_document)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
