"""One request as a view meets it: the form, the memory, and the ways to answer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from memory_skills.apps.web.shown import from_shown
from memory_skills.apps.web.templating import render
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.values import Fact


@dataclass(frozen=True)
class Notice:
    text: str
    details: Sequence[str] = ()
    quotes: Sequence[str] = ()  # details that hold a person's text, in which nothing is a link
    rows: Sequence[str] = ()  # the ids of the facts that changed, for the focus
    commit: str = ""  # what its Undo button reverts
    is_redo: bool = False  # that commit is an undo, so a second press of the key must not take it back


class Visit:
    def __init__(self, request: Request, form: QueryParams) -> None:
        self.form = form
        self._request = request
        self._head = ""

    @cached_property
    def memory(self) -> Memory:
        """Opened anew each time, since hooks, editors and `init` go on working while the page is up."""
        return Memory.open(self._request.app.state.project)

    @cached_property
    def code_marks(self) -> dict[str, str]:
        return self.memory.code_marks()

    @property
    def shown(self) -> Fact:
        """The fact that the form is about, as it was on the screen."""
        return from_shown(self.form.get("shown"))

    @property
    def selected(self) -> list[Fact]:
        return [from_shown(field) for field in self.form.getlist("shown")]

    @property
    def root(self) -> str:
        """The path that the guard has put all pages under. Views and templates leave it out."""
        return str(self._request.state.root)

    @property
    def id(self) -> str:
        """The fact or commit that the path names."""
        return str(self._request.path_params["id"])

    @property
    def back(self) -> str:
        """Where a form returns to. Never another site."""
        wanted = self.form.get("back", "")
        return wanted if re.fullmatch(r"/(?![/\\])[!-~]*", wanted) else "/"

    def back_for(self, fact: Fact | None) -> str:
        """A fact's own page has another address after a correction, and is left after a deletion."""
        if not self.back.startswith("/facts/"):
            return self.back
        return f"/facts/{fact.id}" if fact else "/"

    def number(self, name: str, default: int) -> int:
        if not (given := self.form.get(name, "").strip()):
            return default
        if not re.fullmatch("[0-9]{1,9}", given):
            raise MemskillsError(f"The {name} has to be a whole number, and {given[:40]!r} is not one.")
        return int(given)

    def link(self, **changes: object) -> str:
        """This address with some parameters changed. An empty one is left out."""
        values = dict(self._request.query_params) | {"token": ""} | changes
        query = urlencode({name: value for name, value in values.items() if value})
        return quote(self._request.scope["path"]) + (f"?{query}" if query else "")

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        state, memory = self._request.app.state, self.memory
        notice = None
        if not self.form.get("check"):  # which is asked for in the background
            notice, state.notice = state.notice, None
        frame = {"queue": memory.queue(), "project": memory.project, "warnings": memory.warnings, "notice": notice}
        return self._html(render(template, visit=self, **frame, **values), status)

    def problem(self, status: int, title: str, message: str) -> Response:
        """Needs no memory, which may be what failed."""
        frame = {"queue": None, "project": None, "warnings": (), "notice": None}
        return self._html(render("problem.html", visit=self, title=title, message=message, **frame), status)

    def before_change(self) -> None:
        """Note where the history stands, so that `done` can offer to undo what follows."""
        with suppress(MemskillsError):  # without git there is no history
            self._head = self.memory.log(1)[0].id

    def done(
        self,
        text: str,
        to: str,
        details: Sequence[str] = (),
        *,
        quotes: Sequence[str] = (),
        facts: Sequence[Fact] = (),
        rows: Sequence[str] = (),
        is_redo: bool = False,
    ) -> Response:
        """The notice waits on the server for the next page, so that no link can put words into one."""
        details, rows = [*details, *self.memory.warnings], [*rows, *(fact.id for fact in facts)]
        self._request.app.state.notice = Notice(text, details, quotes, rows, self._own_commit(), is_redo)
        return self.redirect(to)

    def redirect(self, to: str) -> Response:
        return RedirectResponse(self.root + to, 303)

    def _html(self, html: str, status: int) -> Response:
        # A person's quotation marks are escaped, so this only finds the templates' own links.
        return HTMLResponse(re.sub(r'(?<= href=")/(?!static/)|(?<= action=")/', f"{self.root}/", html), status)

    def _own_commit(self) -> str:
        """Empty if another process made one meanwhile, since we could not tell which is ours."""
        latest = self.memory.log(5) if self._head else []
        ids = [commit.id for commit in latest]
        if self._head not in ids:
            return ""
        made = [commit for commit in latest[: ids.index(self._head)] if not commit.is_upkeep]
        return made[0].id if len(made) == 1 else ""
