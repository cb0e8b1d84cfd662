"""Approving an agent's rule in the chat: it is shown to the user at the end of a turn, and `approve` accepts it."""

from memory_skills.errors import MemskillsError
from memory_skills.hook.session import SessionState
from memory_skills.recall.indexing import with_index
from memory_skills.store.facts import PENDING, Fact
from memory_skills.store.filenames import PENDING_FILE
from memory_skills.store.files import read_bytes
from memory_skills.store.layout import Layout
from memory_skills.text.plain import digest, shorten

_MAX_OFFERED = 3
_MAX_OFFERED_CHARS = 500  # a longer one may be cut on the screen, so it needs `memskills review`
_OFFER_PROMPTS = 3  # after this many other prompts, "approve" may be about something else


def offer(layout: Layout, session: SessionState) -> str:
    """The notice for the user, if a rule is pending that this session has not shown."""
    if b"\n- " not in read_bytes(layout.path(PENDING_FILE)):
        return ""
    fresh = [fact for fact in _pending(layout) if _seal(fact) not in session.offered and fact.origin == "agent"]
    if not fresh:
        return ""
    long = [fact for fact in fresh if len(fact.text) > _MAX_OFFERED_CHARS]
    shown = [fact for fact in fresh if fact not in long][:_MAX_OFFERED]
    session.offered += map(_seal, shown + long)
    session.offer, session.offer_prompts = [_seal(fact) for fact in shown], _OFFER_PROMPTS
    lines = [f"The agent proposed {len(fresh)} for memory; none applies until you approve it."]
    lines += [f"  “{fact.text}”{_in_place_of(layout, fact)}" for fact in shown]
    advice = "Reply `approve` to keep what is shown, or run" if shown else "Run"
    return "\n".join([*lines, f"{advice} `memskills review`."])


def _in_place_of(layout: Layout, proposal: Fact) -> str:
    olds = with_index(
        layout, lambda index: [old for key in proposal.replaces for old in index.with_id(key)], hurried=True
    )
    return "".join(f" (replaces “{shorten(old.text, 200)}”)" for old in olds[:2])


def answer(layout: Layout, session: SessionState, prompt: str) -> tuple[str, str]:
    """If the prompt accepts the offer: what the model is told, and what the user is."""
    seals, session.offer_prompts = session.offer, session.offer_prompts - 1
    approves = prompt.strip(" \n.!`\"'").lower() == "approve"
    if approves or session.offer_prompts <= 0:
        session.offer = []
    if not approves or not seals:
        return "", ""
    # Imported here, since only this rare prompt writes to the skill files.
    from memory_skills.edit.review import approve
    from memory_skills.recall.context import approval_note
    from memory_skills.store.store import Store

    facts = [fact for fact in _pending(layout) if _seal(fact) in seals]
    try:
        facts = approve(Store(layout), facts, timeout=1) if facts else []
    except (MemskillsError, OSError):
        facts = []
    refusal = (
        "Nothing was approved: it has changed, it contradicts a fact, or the memory is busy. Run `memskills review`."
    )
    return approval_note(facts), f"Approved {len(facts)} of {len(seals)}." if facts else refusal


def _pending(layout: Layout) -> list[Fact]:
    return with_index(layout, lambda index: index.facts(PENDING, limit=200), hurried=True)


def _seal(fact: Fact) -> str:
    return digest(fact.id, fact.text, *fact.replaces)
