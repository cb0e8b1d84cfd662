"""Recording a chat as it goes on. A program may give its new messages, the last few, or the whole history each time."""

from collections import Counter

from memory_skills.capture.given import Given
from memory_skills.capture.pause import is_paused
from memory_skills.capture.record import Recorded, record
from memory_skills.store.files import read_json, write_json
from memory_skills.store.journal import USER
from memory_skills.store.store import Store
from memory_skills.text.cleaning import clean
from memory_skills.text.plain import digest

_GUESSABLE_CHARS = 32


def record_live(store: Store, session: str, given: list[Given]) -> Recorded:
    """Each message is judged once, when it is new. So what was kept out or purged does not get in by coming again."""
    layout, marked = store.layout, [(_mark(each), each) for each in given if each.text.strip()]
    path = layout.session_file(f"{session}\nheard")
    saved = read_json(path)
    heard, unheard = saved.get("heard", []), set(saved.get("unheard", []))
    is_unheard, is_off = saved.get("is_unheard", False), is_paused(layout)
    new, kept = _new_among(marked, heard), []
    for mark, message in new:
        # The reply to a prompt from a pause is left out too, even if it comes after `resume`.
        is_unheard = is_off or (mark in unheard if message.role == USER else is_unheard)
        if is_unheard:
            unheard.add(mark)
        else:
            kept.append(message)
    # Without a note of what was heard, as after 30 days, the journal has to tell.
    recorded = record(store, kept, [], are_new=bool(heard))
    if new and layout.exists():
        heard = [*heard, *(mark for mark, _ in new)]
        write_json(path, {"heard": heard, "unheard": sorted(unheard), "is_unheard": is_unheard}, durable=False)
    return Recorded(recorded.added, recorded.repeated + len(marked) - len(new), [])


def _new_among(marked: list[tuple[str, Given]], heard: list[str]) -> list[tuple[str, Given]]:
    marks = [mark for mark, _ in marked]
    for known in range(min(len(marks), len(heard)), 0, -1):
        if marks[0] == heard[-known] and marks[:known] == heard[-known:]:
            return marked[known:]
    # One prompt that does not go on from the last message has just been said, even in words that were said before.
    if sum(message.role == USER for _, message in marked) <= 1 and not any(message.time for _, message in marked):
        return marked
    # A history that has been cut or edited. Each time that a message was heard accounts for it once.
    left = Counter(heard)
    new = []
    for mark, message in marked:
        left[mark] -= 1
        new += [(mark, message)] if left[mark] < 0 else []
    return new


def _mark(message: Given) -> str:
    """A short text may be a PIN, which a longer hash would give away."""
    text = " ".join(clean(message.text).split())
    return f"{message.role[0]}{len(text)}:{digest(text)[: 2 if len(text) < _GUESSABLE_CHARS else 8]}{message.time}"
