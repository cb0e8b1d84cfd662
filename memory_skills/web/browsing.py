"""The list of facts, and the page of one."""

from starlette.responses import RedirectResponse, Response

from memory_skills.recall.browse import FILTERS
from memory_skills.store.facts import ACTIVE
from memory_skills.web.visit import Visit

_PAGE = 50


def fact_list(visit: Visit) -> Response:
    form, offset = visit.form, visit.number("offset", 0)
    chosen = {name: form.get(name) or None for name in FILTERS}
    query, status, pinned = form.get("q", ""), form.get("status") or ACTIVE, bool(form.get("pinned"))
    listing = visit.memory.browse(query, status=status, pinned=pinned, offset=offset, limit=_PAGE, **chosen)
    if offset and not listing.facts:  # the last fact of the last page was deleted
        return RedirectResponse(visit.link(offset=max(listing.total - 1, 0) // _PAGE * _PAGE), 303)
    is_narrowed = bool(query.strip() or pinned or status != ACTIVE or any(chosen.values()))
    return visit.page(
        "facts.html",
        listing=listing,
        query=query,
        status=status,
        pinned=pinned,
        chosen=chosen,
        is_narrowed=is_narrowed,
        offset=offset,
        page_size=_PAGE,
    )


def one_fact(visit: Visit) -> Response:
    found = visit.memory.why(visit.id)
    return visit.page("fact.html", fact=found.fact, sources=found.sources, chain=found.chain)
