"""What the hook does for each kind of event. A step that fails does not stop the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date

from memory_skills import hosts
from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.journal import Journal
from memory_skills.capture.messages import AGENT, MAX_MESSAGE_CHARS, USER, Message, spoken
from memory_skills.capture.pause import is_paused
from memory_skills.errors import BusyError
from memory_skills.hook.offline import is_learned_offline, offer_of_a_model
from memory_skills.hook.session import SessionState
from memory_skills.recall.context import Context
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import is_unfinished, unindexed_bytes, with_index
from memory_skills.recall.loader import PROMPT_CHARS, load, load_lessons
from memory_skills.store import status
from memory_skills.store.layout import IMPORTS, Layout
from memory_skills.store.waiting import has_hand_edits, has_notes
from memory_skills.text.plain import digest
from memory_skills.work.wake import BOUNDARY, TURN, wake_worker

_BACKLOG_BYTES = 200_000  # less than this waits for the end of the turn


class Steps:
    def __init__(self, layout: Layout, event: hosts.Event, host_name: str) -> None:
        self.context = ""
        self.notices: list[str] = []
        self._layout = layout
        self._event = event
        self._host_name = host_name
        self._has_failed = False
        self._session = SessionState(layout, event.session, host_name)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A step that fails is noted for `status`, and the next one still runs."""
        try:
            yield
        except Exception as error:
            status.record_failure(self._layout, "hook", f"{type(error).__name__}: {error}")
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
        }
        with self.guarded():
            steps[self._event.kind]()
        with self.guarded():
            self._session.save()

    def _start(self) -> None:
        layout, event = self._layout, self._event
        if not event.keeps_context:
            self._session.clear_context()
        self._session.is_brief_due = True
        self._brief()
        self.notices += status.take_notices(layout)
        with self.guarded():
            self.notices += read_guidance(layout).problems
        if is_paused(layout):
            self.notices.append("Paused: nothing is recorded until `memskills resume`.")
        # Claude Code alone tells a headless run, in which the offer would be spent unseen.
        elif not (event.is_headless and self._host_name == "claude"):
            with self.guarded():
                self.notices += filter(None, [offer_of_a_model(layout, self._host_name)])
        # The last session may have ended without a word, and an imported file may have changed since.
        if Journal(layout).has_queue() or has_notes(layout) or (layout.state / IMPORTS).exists():
            wake_worker(layout, BOUNDARY)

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
        wake_worker(self._layout, BOUNDARY)

    def _prompt(self) -> None:
        event, session = self._event, self._session
        if event.compactions > session.compactions:
            session.clear_context()
            session.compactions, session.is_brief_due = event.compactions, True
            with self.guarded():
                wake_worker(self._layout, BOUNDARY)
        if session.is_brief_due:
            self._brief()
        session.branch = self._layout.branch
        if not (message := spoken(event.session, USER, session.discretion.prompt(event.text))):
            return
        with self.guarded():
            self._respond(message)
        # Afterwards, so that this hook need not index the very prompt that it is answering.
        if event.is_typed(message.content) and digest(event.text) not in session.scheduled:
            self._record(message)

    def _answers(self) -> None:
        event, session = self._event, self._session
        exchange = [spoken(event.session, role, text) for role, text in session.discretion.exchange(event.answers)]
        if chosen := "\n".join(message.content for message in exchange if message and message.role == USER):
            with self.guarded():
                self._load(chosen)
        for message in exchange:
            self._record(message)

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

    def _load(self, said: str) -> None:
        self._inject(lambda index: load(index, self._layout, said, PROMPT_CHARS, date.today(), self._session.view))

    def _reply(self) -> None:
        event = self._event
        self._session.scheduled = [digest(prompt) for prompt in event.scheduled]
        self._record(spoken(event.session, AGENT, self._session.discretion.reply(event.text)))
        if not event.is_headless:
            from memory_skills.hook.approval import offer

            with self.guarded():
                self.notices += filter(None, [offer(self._layout, self._session)])
        wake_worker(self._layout, TURN)

    def _command(self) -> None:
        from memory_skills.capture.commands import CommandWatch, hides_failure

        event, session = self._event, self._session
        if is_paused(self._layout):
            return
        watch, command = CommandWatch(event.session, session.failures), session.discretion.filter(event.text)
        if event.kind == hosts.COMMAND_WORKED and not hides_failure(event.text, event.output):
            self._record(watch.worked(command))
        elif failure := watch.failed(command, session.discretion.filter(event.output)):
            self._record(failure)
            self._inject(lambda index: load_lessons(index, " ".join(watch.failures[-1]), PROMPT_CHARS, session.view))

    def _inject(self, choose: Callable[[Index], Context]) -> None:
        def run(index: Index) -> Context:
            self._delegate_large_update(index)
            return choose(index)

        self._commit_hand_edits()
        context = with_index(self._layout, run, hurried=True)
        if self._event.delivery == hosts.KEPT:
            self._session.note_sent(context)
        self.context = "\n".join(filter(None, [self.context, context.text]))

    def _record(self, message: Message | None) -> None:
        with self.guarded():
            if (
                message
                and not is_paused(self._layout)
                and (kept := read_guidance(self._layout).allowed(message.content))
            ):
                message = message._replace(content=kept, host=self._host_name, model=self._event.model)
                Journal(self._layout).append_at_once(message)

    def _commit_hand_edits(self) -> None:
        """A deleted line must hide the turns behind it from the very next prompt."""
        with self.guarded(), suppress(BusyError):
            if has_hand_edits(self._layout):
                from memory_skills.store.store import Store

                store = Store(self._layout)
                if not store.commit_small_hand_edits():
                    wake_worker(self._layout, BOUNDARY)
                self.notices += store.warnings

    def _delegate_large_update(self, index: Index) -> None:
        with self.guarded():
            if is_unfinished(index) or unindexed_bytes(index, self._layout) > _BACKLOG_BYTES:
                wake_worker(self._layout, TURN)
