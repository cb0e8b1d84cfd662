"""One chat of a program with its user: what the hooks do for a coding agent."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Self

from memory_skills.capture.given import read_messages
from memory_skills.capture.live import record_live
from memory_skills.capture.record import Recorded
from memory_skills.consolidate import consolidate
from memory_skills.errors import EngineError, MemskillsError
from memory_skills.recall.brief import BRIEF_CHARS, brief, recap_for
from memory_skills.recall.context import MAX_SENT, PROMPT_CHARS, Context, Page, Session, excerpt_id
from memory_skills.recall.index import Excerpt, Index
from memory_skills.recall.indexing import with_index
from memory_skills.recall.loader import load
from memory_skills.recall.visibility import ON_PROMPT, Visibility
from memory_skills.store.facts import Fact
from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout
from memory_skills.store.state import has_more_to_learn
from memory_skills.store.store import Store
from memory_skills.text.cleaning import clean
from memory_skills.worker.threads import LOG, learn_in_background

_UNBOUNDED = 10**9  # each load has had its budget


class Conversation:
    """From `Memory.conversation`. It holds nothing open, so a server may make one for each request."""

    def __init__(self, ready_store: Callable[[], Store], session: str) -> None:
        self.session = session
        self.loaded = ""  # as of the last `load`: all that was sent and still holds
        self._ready_store = ready_store
        self._store: Store | None = None

    def load(self, prompt: str, max_chars: int = PROMPT_CHARS) -> Context:
        """The brief first; after that only what bears on the prompt and has not been sent."""
        if not isinstance(prompt, str):
            raise MemskillsError(f"The prompt is {type(prompt).__name__}. Give the user's words as text.")
        layout = self._open().layout
        path = layout.session_file(f"{self.session}\nsent")
        saved = read_json(path)

        def choose(index: Index) -> tuple[Context, list[str], str]:
            sent, today, visibility = saved.get("sent", []), date.today(), Visibility(index, layout)
            first = (
                _corrections(index, layout, visibility, sent)
                if saved
                else brief(index, layout, BRIEF_CHARS, today, Session(self.session))
            )
            new = load(index, layout, clean(prompt), max_chars, today, Session(self.session, {*sent, *first.ids}))
            sent = [*sent, *first.ids, *new.ids][-MAX_SENT:]
            text = "\n".join(filter(None, [first.text, new.text]))
            both = Context(text, first.ids + new.ids, first.reasons + new.reasons)
            return both, sent, _sent_again(index, layout, visibility, Session(self.session, sent), new.ids)

        context, sent, self.loaded = with_index(layout, choose)
        if {"sent": sent} != saved and layout.exists():
            write_json(path, {"sent": sent}, durable=False)
        if not saved and has_more_to_learn(layout):
            learn_in_background(layout)  # an earlier process may have ended before it had learned
        return context

    def record(self, messages: object) -> Recorded:
        """The turns are on disk when it returns. Learning from them goes on in the background."""
        store = self._open()
        try:
            recorded = record_live(store, self.session, read_messages(messages, self.session))
        except FileNotFoundError:
            store.layout.check_format()  # says so if the memory was erased meanwhile
            raise
        if recorded.added:
            learn_in_background(store.layout)
        return recorded

    def close(self) -> None:
        """Consolidate. If the model fails, that is logged, and the turns wait for the next try."""
        store = self._store or self._open()
        if store.layout.exists():
            try:
                consolidate(store)
            except EngineError as error:
                LOG.warning("Learning failed, and the turns wait: %s", error)

    async def aload(self, prompt: str, max_chars: int = PROMPT_CHARS) -> Context:
        return await asyncio.to_thread(self.load, prompt, max_chars)

    async def arecord(self, messages: object) -> Recorded:
        return await asyncio.to_thread(self.record, messages)

    async def aclose(self) -> None:
        # In a thread of its own: it may wait for a model, and the loop's few threads also look up the app's addresses.
        pool = ThreadPoolExecutor(1)
        closing = pool.submit(self.close)
        pool.shutdown(wait=False)
        await asyncio.wrap_future(closing)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    def _open(self) -> Store:
        self._store = self._ready_store()
        return self._store


def _corrections(index: Index, layout: Layout, visibility: Visibility, sent: list[str]) -> Context:
    """What has taken the place of facts that were sent. A rule from the brief would otherwise just be gone."""
    page = Page(layout, BRIEF_CHARS)
    replaced = (fact for key in sent for fact in index.with_id(key)[:1] if visibility.retired.behind(fact))
    for fact in dict.fromkeys(filter(None, map(visibility.retired.successor, replaced))):
        if fact.id not in sent and visibility.is_visible(fact, ON_PROMPT):
            page.add(fact)
    return page.context()


def _sent_again(
    index: Index, layout: Layout, visibility: Visibility, session: Session, just_now: tuple[str, ...]
) -> str:
    """From ids, so that what has since been forgotten is left out. So is what was replaced, unless just asked for."""
    page = Page(layout, _UNBOUNDED)
    facts = [fact for key in session.sent for fact in index.with_id(key)[:1] if visibility.is_visible(fact, ON_PROMPT)]
    docs = [int(key.rpartition("#")[2]) for key in session.sent if "#" in key]
    remarks = [said for said in index.excerpts_of([], docs) if excerpt_id(said) in session.sent]
    items: dict[str, Fact | Excerpt] = {**{f.id: f for f in facts}, **{excerpt_id(said): said for said in remarks}}
    for key, item in items.items():
        if not (old := visibility.retired.behind(item)) or key in just_now:
            page.add(item, superseded=old is not None)
    page.add_recap(recap_for(layout, visibility.retired, session))
    return page.context().text
