"""What would the agent see?"""

from starlette.responses import Response

from memory_skills.apps.web.visit import Visit
from memory_skills.values import BRIEF_CHARS, PROMPT_CHARS, search_words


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
