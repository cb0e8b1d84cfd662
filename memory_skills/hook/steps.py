"""What the hook does for each kind of event. A step that fails does not stop the next."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date

from memory_skills import hosts
from memory_skills.capture.events import messages_in
from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.pause import is_paused
from memory_skills.errors import BusyError
from memory_skills.hook.notices import in_words, is_learned_offline, offer_of_a_model, quiet_line
from memory_skills.hook.opened import keys_of
from memory_skills.hook.session import SessionState
from memory_skills.recall.code.notes import GONE, gone_from_code, is_checked
from memory_skills.recall.context import PROMPT_CHARS, Context
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import is_unfinished, unindexed_bytes, with_index
from memory_skills.store import reports
from memory_skills.store.cache import BOUNDARY, CODE, TURN
from memory_skills.store.journal import AGENT, FAILED, USER, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.store.settings import read_settings
from memory_skills.store.state import IMPORTS, has_hand_edits, has_more_to_learn
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS
from memory_skills.text.plain import digest
from memory_skills.worker.wake import wake_worker

_BACKLOG_BYTES = 200_000  # less than this waits for the end of the turn
_RECHECK_SECONDS = 60
_MARKED = "gone:"  # before an id among those sent: the line said that its code is gone


class Steps:
    def __init__(self, layout: Layout, event: hosts.Event, host_name: str) -> None:
        self.context = ""
        self.notices: list[str] = []
        self._layout = layout
        self._event = event
        self._host_name = host_name
        self._has_failed = self._has_woken = False
        self._learned: tuple[str, list[str]] = ("", [])
        self._loaded: list[str] = []
        self._session = SessionState(layout, event.session, host_name)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A step that fails is noted for `status`, and the next one still runs."""
        try:
            yield
        except Exception as error:
            reports.record_failure(self._layout, "hook", f"{type(error).__name__}: {error}")
            # On a full or read-only disk no note can be left, so the user is told at once.
            if isinstance(error, OSError) and self._event.kind in (hosts.START, hosts.PROMPT) and not self._has_failed:
                self._has_failed = True
                self.notices.append(f"Cannot save to the memory ({error.strerror}). Run `memskills doctor`.")

    def handle(self) -> None:
        steps: dict[str, Callable[[], None]] = {
            hosts.START: self._start,
            hosts.PROMPT: self._prompt,
            hosts.ANSWERS: self._answers,
            hosts.REPLY: self._reply,
            hosts.COMMAND_FAILED: self._command,
            hosts.COMMAND_WORKED: self._command,
            hosts.BOUNDARY: self._boundary,
            hosts.DELEGATED: self._session.take_back,
            hosts.FILES: lambda: None,
        }
        for step in (steps[self._event.kind], self._files, self._session.save, self._ask_for_check, self._show):
            with self.guarded():
                step()

    def _files(self) -> None:
        if files := self._event.files:
            from memory_skills.recall.file_facts import load_for_files

            before = set(self._session.sent)
            if keys := keys_of(self._layout, files):
                self._inject(lambda index: load_for_files(index, self._layout, keys, self._session.view))
            self._tell_lapsed()
            self._session.with_files += [key for key in self._session.sent if key not in before]

    def _tell_lapsed(self) -> None:
        """The check runs beside a session, and may end after the brief has gone out."""
        sent = set(self._session.sent)
        if lapsed := [key for key in gone_from_code(self._layout) if key in sent and _MARKED + key not in sent]:
            from memory_skills.recall.file_facts import load_lapsed

            self._inject(lambda index: load_lapsed(index, self._layout, sorted(lapsed)))

    def _ask_for_check(self) -> None:
        """An edit that is not staged leaves no sign, so a session's start asks in any case."""
        max_age = _RECHECK_SECONDS if self._event.kind == hosts.START else None
        with suppress(OSError):  # a store that cannot be written
            if not self._has_woken and not is_checked(self._layout, max_age):
                self._wake(CODE)

    def _wake(self, call: str) -> None:
        self._has_woken = True
        wake_worker(self._layout, call)

    def _show(self) -> None:
        # What another agent does with Claude Code's replies is not known.
        if (self._loaded or self._learned[0]) and self._host_name and read_settings(self._layout).shows_notices:
            line = quiet_line(self._learned, self._loaded)
            self.notices.insert(0, f"{line}." if self.notices else line)

    def _start(self) -> None:
        layout, event = self._layout, self._event
        if not event.keeps_context:
            self._session.clear_context()
        self._session.is_brief_due = not event.is_fork
        if event.is_fork:
            from memory_skills.hook.session import sent_to_parent

            with self.guarded():
                self._session.sent = sent_to_parent(layout, event)
        else:
            self._brief()
        # Claude Code alone tells a headless run, in which news or an offer would be spent unseen.
        is_seen = not (event.is_headless and self._host_name == "claude")
        with self.guarded():
            if is_seen and (news := reports.take_news(layout)).counts:
                self._learned = with_index(layout, lambda index: in_words(index, news), hurried=True)
        self.notices += reports.take_notices(layout)
        with self.guarded():
            self.notices += read_guidance(layout).problems
        if is_paused(layout):
            self.notices.append("Paused: nothing is recorded until `memskills resume`.")
        elif is_seen:
            with self.guarded():
                self.notices += filter(None, [offer_of_a_model(layout, self._host_name)])
        # The last session may have ended without a word, and an imported file may have changed since.
        if has_more_to_learn(layout) or (layout.state / IMPORTS).exists():
            self._wake(BOUNDARY)

    def _brief(self) -> None:
        from memory_skills.recall.brief import BRIEF_CHARS, brief

        if self._event.delivery != hosts.UNHEARD:
            self._session.is_brief_due = False
            layout, view, asks = self._layout, self._session.view, False
            with self.guarded():
                asks = is_learned_offline(layout, self._host_name) and not is_paused(layout)
            with self.guarded():
                self._inject(lambda index: brief(index, layout, BRIEF_CHARS, date.today(), view, asks_to_save=asks))

    def _boundary(self) -> None:
        if self._event.delivery == hosts.UNHEARD:
            self._session.clear_context()
            self._session.is_brief_due = True
        self._wake(BOUNDARY)

    def _prompt(self) -> None:
        event, session = self._event, self._session
        if event.compactions > session.compactions:
            session.clear_context()
            session.compactions, session.is_brief_due = event.compactions, True
            with self.guarded():
                self._wake(BOUNDARY)
        if session.is_brief_due:
            self._brief()
        session.branch, session.with_files = self._layout.read_branch(), []
        for message in self._messages():
            with self.guarded():
                self._respond(message)
            # Afterwards, so that this hook need not index the very prompt that it is answering.
            if event.is_typed(message.content) and digest(event.text) not in session.scheduled:
                self._record(message)

    def _answers(self) -> None:
        exchange = self._messages()
        if chosen := "\n".join(message.content for message in exchange if message.role == USER):
            with self.guarded():
                self._load(chosen)
        for message in exchange:
            self._record(message)

    def _messages(self) -> list[Message]:
        return messages_in(self._event, self._session.discretion, self._session.failures)

    def _respond(self, message: Message) -> None:
        event, session = self._event, self._session
        if len(message.content) > MAX_MESSAGE_CHARS:
            self.notices.append(f"Only the first {MAX_MESSAGE_CHARS:,} characters of this prompt are recorded.")
        approved = ""
        if session.offer and not event.is_headless:
            from memory_skills.hook.approval import answer

            approved, notice = answer(self._layout, session, event.text)
            self.notices += [notice] if notice else []
        if approved:
            self.context = approved
        elif event.delivery != hosts.UNHEARD:
            self._load(message.content)
            self._tell_lapsed()

    def _load(self, said: str) -> None:
        from memory_skills.recall.loader import load

        self._inject(lambda index: load(index, self._layout, said, PROMPT_CHARS, date.today(), self._session.view))

    def _reply(self) -> None:
        event = self._event
        self._session.replied = time.time()
        self._session.scheduled = [digest(prompt) for prompt in event.scheduled]
        for message in self._messages():
            self._record(message)
        if not event.is_headless:
            from memory_skills.hook.approval import offer

            with self.guarded():
                self.notices += filter(None, [offer(self._layout, self._session)])
        self._wake(TURN)

    def _command(self) -> None:
        for message in [] if is_paused(self._layout) else self._messages():
            self._record(message)
            if message.role == FAILED:
                self._load_lessons(" ".join(self._session.failures[-1]))

    def _load_lessons(self, failure: str) -> None:
        from memory_skills.recall.loader import load_lessons

        self._inject(lambda index: load_lessons(index, self._layout, failure, PROMPT_CHARS, self._session.view))

    def _inject(self, choose: Callable[[Index], Context]) -> None:
        def run(index: Index) -> Context:
            self._delegate_large_update(index)
            return choose(index)

        self._commit_hand_edits()
        context = with_index(self._layout, run, hurried=True)
        if self._event.delivery == hosts.KEPT:
            marked = set(context.ids).intersection(gone_from_code(self._layout)) if GONE in context.text else ()
            self._session.note_sent(context._replace(ids=(*context.ids, *(_MARKED + key for key in marked))))
        self._loaded += [reason.text for reason in context.reasons]
        self.context = "\n".join(filter(None, [self.context, context.text]))

    def _record(self, message: Message) -> None:
        with self.guarded():
            if is_paused(self._layout):
                return
            guidance, session = read_guidance(self._layout), self._session
            kept = guidance.allowed(message.content, is_answer=message.role == USER and session.asked_forbidden)
            session.asked_forbidden = message.role == AGENT and guidance.is_asked_for(message.content)
            if kept:
                message = message._replace(content=kept, host=self._host_name, model=self._event.model)
                Journal(self._layout).append_at_once(message)

    def _commit_hand_edits(self) -> None:
        """A deleted line must hide the turns behind it from the very next prompt."""
        with self.guarded(), suppress(BusyError):
            if has_hand_edits(self._layout):
                from memory_skills.store.store import Store

                store = Store(self._layout)
                if not store.commit_small_hand_edits():
                    self._wake(BOUNDARY)
                self.notices += store.warnings

    def _delegate_large_update(self, index: Index) -> None:
        with self.guarded():
            if is_unfinished(index) or unindexed_bytes(index, self._layout) > _BACKLOG_BYTES:
                self._wake(TURN)
