"""Merging two versions of the memory's files fact by fact, for `git pull` and for `sync`."""

from collections.abc import Mapping

from memory_skills.lean import replace
from memory_skills.store.bullets import format_bullet
from memory_skills.store.facts import ACTIVE, FORGOTTEN, PENDING, SUPERSEDED, Fact, new_id
from memory_skills.store.filenames import PROCEDURES, is_document
from memory_skills.store.front_matter import body_start
from memory_skills.store.git import united
from memory_skills.store.markdown import MarkdownFile

Files = Mapping[str, bytes]

# A fact moves only this way, so the later state is the newer word.
_PROGRESS = (PENDING, ACTIVE, SUPERSEDED, FORGOTTEN)


def merged_files(base: Files, ours: Files, theirs: Files) -> dict[str, bytes]:
    """An empty file is one that has gone."""
    before, mine, other = map(_facts, (base, ours, theirs))
    wanted: dict[str, list[str]] = {}
    for key in mine | other:
        for fact in _merged_fact(before.get(key), mine.get(key), other.get(key)):
            wanted.setdefault(fact.file, []).append(fact.bullet)
    versions = {name: [side.get(name, b"") for side in (base, ours, theirs)] for name in {**ours, **theirs}}
    return {
        name: _merged_whole(name, old, a, b) if is_document(name) else _merged_file(old, a, b, wanted.get(name, []))
        for name, (old, a, b) in versions.items()
    }


def _merged_whole(name: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Ours holds, but a learned skill keeps what a person wrote into it on either machine."""
    if ours in (base, theirs) or theirs == base or not name.startswith(f"{PROCEDURES}approved/"):
        return theirs if ours == base else ours
    if not (ours and theirs):
        return ours or theirs
    (old_head, old), (head, body), (other_head, other) = (_halves(data) for data in (base, ours, theirs))
    return ((other_head if head == old_head else head) + united(old, body, other)).encode("utf-8", "replace")


def _facts(files: Files) -> dict[str, Fact]:
    facts = (fact for name, data in files.items() if not is_document(name) for fact in MarkdownFile(data).facts(name))
    found: dict[str, Fact] = {}
    for fact in sorted(facts, key=lambda fact: -_PROGRESS.index(fact.status)):
        # A person may have copied a line, id and all, and reworded it.
        is_copy = fact.id in found and fact.status == found[fact.id].status and fact.text != found[fact.id].text
        found.setdefault(new_id(fact.id, fact.text) if is_copy else fact.id, fact)
    return found


def _merged_fact(base: Fact | None, ours: Fact | None, theirs: Fact | None) -> list[Fact]:
    if ours in (base, theirs) or theirs == base:
        return list(filter(None, [theirs if ours == base else ours]))
    if not ours or not theirs:
        return list(filter(None, [ours or theirs]))
    if ours.status != theirs.status:
        return [max(ours, theirs, key=lambda fact: _PROGRESS.index(fact.status))]
    if base and ours.status == ACTIVE and (ours.category == base.category) != (theirs.category == base.category):
        moved, edited = (theirs, ours) if ours.category == base.category else (ours, theirs)
        if moved.text == base.text:
            return [replace(edited, file=moved.file)]
    if ours.text == theirs.text or ours.status != ACTIVE:
        # The same on both machines, so that they agree without another round.
        return [max(ours, theirs, key=lambda fact: (not base or fact.bullet != base.bullet, fact.bullet, fact.file))]
    if base and base.text in (ours.text, theirs.text):
        return [theirs if ours.text == base.text else ours]
    # Reworded on both sides: two corrections of one fact, which go to review.
    rivals = [replace(fact, id=new_id(fact.id, fact.text), replaces=(fact.id,)) for fact in (ours, theirs)]
    return [replace(fact, bullet=format_bullet(fact)) for fact in rivals]


def _merged_file(base: bytes, ours: bytes, theirs: bytes, bullets: list[str]) -> bytes:
    """Lines are merged first, so that prose stays and each bullet keeps its section."""
    if ours in (base, theirs) or theirs == base:
        data = theirs if ours == base else ours
        if not data and not bullets:
            return b""
        file = MarkdownFile(data or ours or theirs)
    else:
        file = MarkdownFile(ours or theirs)
        (old_head, old), (head, body), (other_head, other) = (_halves(data) for data in (base, ours, theirs))
        text = (other_head if head == old_head else head or other_head) + united(old, body, other)
        file.text = text.replace("\n", file.newline)
        file.drop_repeats()
    file.edit(set(file.bullets()) - set(bullets), bullets)
    return file.to_bytes()


def _halves(data: bytes) -> tuple[str, str]:
    """The front matter, of which there must stay only one, and the body."""
    text = MarkdownFile(data).text.replace("\r\n", "\n")
    text += "\n" * (text[-1:] not in ("", "\n"))
    end = body_start(text)
    return text[:end], text[end:]
