"""How the memory has grown, what is waiting, and what the model has been asked."""

from datetime import date

from starlette.responses import Response

from memory_skills.store.facts import SUPERSEDED
from memory_skills.web.charts import calls_chart, growth_chart
from memory_skills.web.visit import Visit


def overview(visit: Visit) -> Response:
    memory, today = visit.memory, date.today()
    state = memory.status()
    growth = growth_chart(memory.facts() + memory.facts(status=SUPERSEDED), today)
    return visit.page("overview.html", state=state, growth=growth, calls=calls_chart(state.calls_by_day, today))


def consolidate(visit: Visit) -> Response:
    # Only the command writes into files that the repository tracks.
    return visit.done(f"{visit.memory.consolidate(share=False).summary.capitalize()}.", visit.back)
