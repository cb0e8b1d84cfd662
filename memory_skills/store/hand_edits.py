"""What a person changed in the skill files since the last commit."""

from collections.abc import Iterator

from memory_skills.lean import NamedTuple, replace
from memory_skills.store.bullets import format_bullet, parse_bullet
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, BY_HAND, FORGOTTEN, NO_WORDS, Fact, Tombstone, new_id, now, why_gone
from memory_skills.store.filenames import FORGOTTEN_FILE, holds_superseded, is_document, markdown_files
from memory_skills.store.files import read_json
from memory_skills.store.layout import COMMITTED, Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.plain import plural, shorten
from memory_skills.text.secrets import redact
from memory_skills.text.words import terms

_NAMED, _IDS = 5, 40


class HandEdits(NamedTuple):
    change: Change  # to the list of forgotten facts, with the message for the commit
    news: list[str]  # an editor may have saved an old buffer, so the user is told what went
    with_secrets: set[str]  # names of files


def find_hand_edits(layout: Layout, ours: Change) -> HandEdits:
    """`ours` is a change that was interrupted, whose traces in the files are not a person's."""
    added = list(_only_in(layout, ours, committed=False))
    removed = list(_only_in(layout, ours, committed=True))
    kept = {fact.id for fact in added} | {redact(fact.text) for fact in added if removed}
    deleted = [fact for fact in removed if kept.isdisjoint((fact.id, fact.text))]
    tombstones = {fact.id: fact for fact in MarkdownFile.read(layout.path(FORGOTTEN_FILE)).facts(FORGOTTEN_FILE)}
    change = Change(subject="Edit by hand")
    stale = [fact for fact in added if _is_from_an_old_buffer(fact, tombstones.get(fact.id))]
    moved_away = _in_the_users_store(layout, added)
    added = [fact for fact in added if fact not in stale and fact not in moved_away]
    for fact in stale + moved_away:
        change.take(fact)
    # Only `share` makes a private fact public again.
    private = {fact.id for fact in removed if fact.share == "no"}
    for fact in (fact for fact in added if fact.id in private and not fact.share):
        change.reword(fact, format_bullet(replace(fact, share="no")))
    for fact in added:
        change.tell("Write", fact)
        # Cut from one file and pasted into another, a line is missing from the save in between.
        if fact.id in tombstones:
            change.take(tombstones[fact.id])
    for past in _superseded_copies(layout, added):
        change.take(past)
    for fact in deleted:
        change.tell("Forget", fact)
        if fact.id not in tombstones:
            change.erase(replace(fact, text=redact(fact.text)), BY_HAND)
    old_text = {fact.id: fact.text for fact in removed}
    for fact in (fact for fact in added if fact.origin == "agent" and fact.status == ACTIVE):
        if old_text.get(fact.id, fact.text) != fact.text:  # reworded, so it is the user's word now
            change.reword(fact, fact.bullet.lstrip().replace("; by=agent", ""))
    for wording in _former_wordings(removed, added):
        if wording.id not in tombstones:
            change.put(wording, FORGOTTEN)
    news = told("Forgot {} that left the files:", [fact for fact in deleted if fact.status == ACTIVE])
    news += told("Took out {} that had been forgotten:", [f for f in stale if tombstones[f.id].text != NO_WORDS])
    return HandEdits(change, news, {fact.file for fact in added if redact(fact.text) != fact.text})


def _is_from_an_old_buffer(fact: Fact, tombstone: Fact | None) -> bool:
    """A line that memskills took out on request is back, comment and all. Whoever wants it types it, or restores it."""
    if not tombstone or why_gone(tombstone) == BY_HAND or f"<!-- {fact.id}" not in fact.bullet:
        return False
    return tombstone.text in (fact.text, NO_WORDS)


def _in_the_users_store(layout: Layout, added: list[Fact]) -> list[Fact]:
    user = layout.user if added else None
    names = user.skill_files() if user else []
    held = {(f.id, f.text) for name in names if user for f in MarkdownFile.read(user.path(name)).facts(name)}
    return [fact for fact in added if (fact.id, fact.text) in held and f"<!-- {fact.id}" in fact.bullet]


def _superseded_copies(layout: Layout, added: list[Fact]) -> list[Fact]:
    """A line that is back in its file holds again."""
    back = {fact.id for fact in added if fact.status == ACTIVE and fact.time}
    names = [name for name in layout.skill_files() if holds_superseded(name)] if back else []
    return [fact for name in names for fact in MarkdownFile.read(layout.path(name)).facts(name) if fact.id in back]


def told(opening: str, facts: list[Fact], command: str = "restore") -> list[str]:
    if not facts:
        return []
    named = " ".join(f"“{shorten(redact(fact.text), 80)}”" for fact in facts[:_NAMED])
    more = f" and {len(facts) - _NAMED:,} more." if len(facts) > _NAMED else ""
    ids = " ".join(fact.id for fact in facts) if len(facts) <= _IDS else "ID..., or `memskills undo`"
    way_back = f"memskills {command} {ids}"
    return [f"{opening.format(plural(len(facts), 'fact'))} {named}{more} To take that back: {way_back}"]


def _former_wordings(removed: list[Fact], added: list[Fact]) -> Iterator[Fact]:
    """Tombstones for what reworded lines no longer say, so that the turns behind them cannot contradict the edit."""
    new_text = {fact.id: fact.text for fact in added}
    for old in (fact for fact in removed if fact.status == ACTIVE and fact.id in new_text):
        if set(terms(old.text)) - set(terms(redact(new_text[old.id]))):
            yield replace(Tombstone.of(old), id=new_id(old.id, old.text), replaces=(), gone=now(), was=old.id)


def _only_in(layout: Layout, ours: Change, *, committed: bool) -> Iterator[Fact]:
    signatures, marks = layout.signatures(), read_json(layout.cache / COMMITTED)
    untouched = {name for name, mark in signatures.items() if mark == marks.get(name)}
    for name in sorted({*signatures, *markdown_files(layout.history)} - untouched - ours.rewrites.keys()):
        now, then = MarkdownFile.read(layout.path(name)), MarkdownFile.read(layout.history / name)
        if now.text != then.text and not is_document(name):
            here, there = (then, now) if committed else (now, then)
            known = {
                *there.bullets(),
                *ours.add.get(name, ()),
                *ours.remove.get(name, ()),
                *ours.reworded.get(name, ()),
            }
            yield from (parse_bullet(bullet, name) for bullet in dict.fromkeys(here.bullets()) if bullet not in known)
