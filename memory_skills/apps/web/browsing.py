"""Pages that only look: the list of facts, one fact, and what the agent would get."""

from starlette.responses import Response

from memory_skills.apps.web.visit import Visit
from memory_skills.values import ACTIVE, BRIEF_CHARS, FILTERS, PROMPT_CHARS, SAID, search_words

_PAGE, _LONGEST_PAGE = 50, 1000


def fact_list(visit: Visit) -> Response:
    form, offset = visit.form, visit.number("offset", 0)
    size = min(visit.number("size", 0) or _PAGE, _LONGEST_PAGE)
    chosen = {name: form.get(name) or None for name in FILTERS}
    query, status, pinned = form.get("q", ""), form.get("status") or ACTIVE, bool(form.get("pinned"))
    said = visit.memory.search_history(query, size) if status == SAID and query.strip() else []
    # Beside what was said, the filters are still those of the current facts.
    listed = ACTIVE if status == SAID else status
    listing = visit.memory.browse(query, status=listed, pinned=pinned, offset=offset, limit=size, **chosen)
    if offset and not listing.facts:  # the last fact of the last page was deleted
        return visit.redirect(visit.link(offset=max(listing.total - 1, 0) // size * size))
    is_narrowed = bool(query.strip() or pinned or status != ACTIVE or any(chosen.values()))
    return visit.page(
        "facts.html",
        listing=listing,
        said=said,
        query=query,
        status=status,
        pinned=pinned,
        chosen=chosen,
        is_narrowed=is_narrowed,
        offset=offset,
        page_size=size,
        longest_page=_LONGEST_PAGE,
    )


def one_fact(visit: Visit) -> Response:
    found = visit.memory.why(visit.id)
    return visit.page("fact.html", fact=found.fact, sources=found.sources, chain=found.chain)


def preview(visit: Visit) -> Response:
    prompt, memory = visit.form.get("prompt", ""), visit.memory
    is_brief = not prompt.strip()
    budget = visit.number("budget", BRIEF_CHARS if is_brief else PROMPT_CHARS)
    context = memory.brief(budget) if is_brief else memory.load(prompt, budget)
    lines = list(zip(context.ids, context.reasons, strict=True))
    words = search_words(" ".join(word for reason in context.reasons for word in reason.shared_words))
    return visit.page(
        "preview.html", prompt=prompt, is_brief=is_brief, budget=budget, text=context.text, lines=lines, words=words
    )
