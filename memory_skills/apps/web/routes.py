"""The routes, and what is shown when one fails."""

from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from memory_skills.apps.web import browsing, editing, history, overview, review
from memory_skills.apps.web.shown import retyped_as
from memory_skills.apps.web.visit import Visit
from memory_skills.errors import ConflictError, MemskillsError, NotFoundError

View = Callable[[Visit], Response]


def build_app(project: Path) -> Starlette:
    routes = [
        _route("GET", "/", browsing.fact_list),
        _route("GET", "/add", editing.add_form),
        _route("POST", "/add", editing.add),
        _route("GET", "/facts/{id}", browsing.one_fact),
        _route("GET", "/facts/{id}/edit", editing.edit_form),
        _route("POST", "/facts/{id}/edit", editing.edit),
        _route("POST", "/facts/{id}/pin", editing.pin),
        _route("GET", "/facts/{id}/delete", editing.delete_form),
        _route("POST", "/facts/{id}/delete", editing.delete),
        _route("POST", "/selection", editing.change_selection),
        _route("GET", "/review", review.queue),
        _route("POST", "/review", review.decide),
        _route("POST", "/review/skills/{id}", review.decide_skill),
        _route("GET", "/review/{id}", review.reword_form),
        _route("POST", "/review/{id}", review.reword),
        _route("GET", "/history", history.commits),
        _route("GET", "/history/{id}", history.one_commit),
        _route("POST", "/history/{id}/undo", history.undo),
        _route("GET", "/preview", browsing.preview),
        _route("POST", "/preview", browsing.preview),
        _route("GET", "/overview", overview.overview),
        _route("POST", "/overview/fix", overview.fix),
        _route("POST", "/overview/model", overview.try_model),
        _route("POST", "/consolidate", overview.consolidate),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        _route("GET", "/{rest:path}", _no_such_page),
    ]
    app = Starlette(routes=routes)
    app.state.project, app.state.notice = project, None
    return app


def _route(method: str, path: str, view: View) -> Route:
    async def endpoint(request: Request) -> Response:
        form = QueryParams(await request.body()) if method == "POST" else request.query_params
        return await run_in_threadpool(_answer, view, Visit(request, form))

    return Route(path, endpoint, methods=[method])


def _answer(view: View, visit: Visit) -> Response:
    try:
        return view(visit)
    except ConflictError as error:
        return visit.problem(409, "Nothing was done", _conflict(visit, error))
    except NotFoundError as error:
        return visit.problem(404, "Not found", str(error))
    except MemskillsError as error:
        return visit.problem(400, "That did not work", str(error))
    except OSError as error:
        return visit.problem(500, "The memory cannot be used", f"{error}. Check its permissions and the free space.")


def _conflict(visit: Visit, error: ConflictError) -> str:
    """To the store, a line that was retyped without its id is gone."""
    if error.current is None and len(visit.form.getlist("shown")) == 1:
        shown = visit.shown
        if current := retyped_as(visit.memory, shown):
            return f"“{shown.text}” has been retyped in its file. It now reads “{current.text}”"
    return str(error)


def _no_such_page(visit: Visit) -> Response:
    raise NotFoundError("There is no such page.")
