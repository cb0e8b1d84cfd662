"""Reverting a commit in a new one: the last change byte for byte, an earlier one fact by fact."""

from collections.abc import Collection
from difflib import SequenceMatcher

from memory_skills.edit.forget import take_repeating_notes
from memory_skills.errors import MemskillsError
from memory_skills.hosts.install.procedure_links import link_procedures
from memory_skills.lean import replace
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.bullets import parse_bullet
from memory_skills.store.change import Change, placed, revived
from memory_skills.store.facts import ACTIVE, FORGOTTEN, NOTED, PENDING, REJECTED, UNDONE, Fact, Question
from memory_skills.store.filenames import FORGOTTEN_FILE, OF_USER, holds_superseded, is_document, is_own_file
from memory_skills.store.files import decode, read_bytes
from memory_skills.store.front_matter import without_front_matter
from memory_skills.store.history import MERGED, USER_COMMIT, Commit, History, Versions
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.store import Store
from memory_skills.store.team.overlay import copies_of, facts_in, seal
from memory_skills.store.team.publishing import revive
from memory_skills.store.topics import without_list
from memory_skills.text.plain import shorten


def undo(store: Store, commit_id: str | None = None) -> Commit:
    with store.writing():
        history = store.history
        last = history.last_change()
        commit = history.log(1, start=commit_id)[0] if commit_id is not None else last
        if commit is None:
            raise MemskillsError("Nothing to undo: the memory has not changed since it was created.")
        if commit.is_upkeep:
            raise MemskillsError(f"{commit.id} is only upkeep, so there is nothing to undo.")
        if commit.subject == MERGED:
            raise MemskillsError(
                "That change came in with `sync`, and undoing it would take other machines' facts away. "
                "Use `forget` or `restore`."
            )
        versions = history.versions(commit.id, commit.id)
        change = Change(subject=f'Undo "{commit.subject}"', undoes=history.distance(commit))
        _check_not_published(store.layout, versions)
        leaving = _leaving(_of_both_stores(store.layout, versions))
        if commit == last and USER_COMMIT not in versions:
            for name, (before, _) in history.versions(commit.id, "HEAD").items():
                change.rewrite(name, read_bytes(store.layout.path(name)), before)
        else:
            _restore_facts(store.layout, versions, change)
        # Or else the turns behind them would go on telling the agent, and a copy elsewhere would bring them back.
        tombstones = [change.erase(fact, REJECTED if fact.status == PENDING else UNDONE) for fact in leaving]
        take_repeating_notes(store.layout, change, tombstones)
        if commit.subject.startswith("Forget: ") and versions.keys() == {FORGOTTEN_FILE}:
            _put_note_back(store.layout, change, _added(versions)[-1])
        store.apply(change)
        history.commit(change.subject)  # if only the user's store changed
        link_procedures(store.layout)
        if store.layout.shared:
            revive(store)
    return commit


def _leaving(versions: Versions) -> list[Fact]:
    """The facts that the commit brought in."""
    removed, added = _removed(versions), _added(versions)
    # Under another id, or as a private copy of a tracked line, a fact is not new.
    earlier = {fact.id for fact in removed} | {fact.text for fact in removed if fact.status != FORGOTTEN}
    new = [fact for fact in added if earlier.isdisjoint((fact.id, fact.text)) and not fact.over]
    return [fact for fact in new if fact.status in (ACTIVE, PENDING) and not isinstance(fact, Question)]


def _put_note_back(layout: Layout, change: Change, tombstone: Fact) -> None:
    """Scratch has no history. Nor has a line in a tracked file or a document, but that was only hidden."""
    if all(copy.status == FORGOTTEN for copy in copies_of(layout, [tombstone.id])[tombstone.id]):
        change.put(revived(tombstone), NOTED)


def _of_both_stores(layout: Layout, versions: Versions) -> Versions:
    return {name: pair for name, pair in versions.items() if is_own_file(name)} | _of_user(layout, versions)


def _restore_facts(layout: Layout, versions: Versions, change: Change) -> None:
    versions = _of_both_stores(layout, versions)
    for name in filter(is_document, versions):
        before, after = versions[name]
        if read_bytes(layout.path(name)) != after:
            raise _changed_since(name)
        change.rewrite(name, after, before)
    added = _where_they_are_now(layout, _added(versions))
    for fact in added:
        change.take(fact)
    successors = {key: fact for fact in added if fact.status == ACTIVE for key in (fact.id, *fact.replaces)}
    removed = _removed(versions)
    _check_not_back(layout, removed, added)
    nested = {name: _below(MarkdownFile(before), removed) for name, (before, _) in versions.items()}
    for fact in removed:
        name = fact.file if layout.path(fact.file).exists() else placed(fact, fact.status).file
        if fact.id in successors and successors[fact.id].file == name:
            change.reword(successors[fact.id], fact.bullet.lstrip())
        is_nested = fact.bullet in nested.get(fact.file, ())
        change.add.setdefault(name, []).append(fact.bullet if is_nested else fact.bullet.lstrip())
    for name in (name for name in versions if not is_document(name) and layout.path(name).exists()):
        reworded = [fact.bullet for fact in removed if fact.id in successors and successors[fact.id].file == name]
        if lines := lost_lines(*versions[name], reworded):
            change.restored[name] = lines
    if not (change.add or change.remove or change.rewrites or change.restored):
        raise MemskillsError("That commit changed no fact, and only the last change can be undone byte for byte.")


def _below(file: MarkdownFile, facts: list[Fact]) -> set[str]:
    sub_bullets = file.sub_bullets()
    return {bullet for fact in facts for bullet in sub_bullets.get(fact.bullet, ())}


def _check_not_back(layout: Layout, returning: list[Fact], leaving: list[Fact]) -> None:
    """A deleted fact may have been added anew, or brought back by an earlier undo."""
    texts = _active_texts(returning) - _active_texts(leaving)
    if texts and (again := sorted(texts & _active_texts(with_index(layout, Index.facts)))):
        raise MemskillsError(f"“{shorten(again[0], 80)}” is in the memory again, so nothing was undone.")


def _active_texts(facts: list[Fact]) -> set[str]:
    return {fact.text for fact in facts if fact.status == ACTIVE}


def _of_user(layout: Layout, versions: Versions) -> Versions:
    if USER_COMMIT not in versions or not (user := layout.user):
        return {}
    commit = decode(versions[USER_COMMIT][1])
    if not History(user).has(commit):
        raise _changed_since("Your user store")
    return {OF_USER + name: pair for name, pair in History(user).versions(commit, commit).items()}


def _added(versions: Versions) -> list[Fact]:
    facts = []
    for name, (before, after) in versions.items():
        if not is_document(name):
            known = set(MarkdownFile(before).bullets())
            facts += [parse_bullet(bullet, name) for bullet in MarkdownFile(after).bullets() if bullet not in known]
    return facts


def _removed(versions: Versions) -> list[Fact]:
    return _added({name: (after, before) for name, (before, after) in versions.items()})


def _where_they_are_now(layout: Layout, facts: list[Fact]) -> list[Fact]:
    """A line may have moved to a topic file since."""
    names = {*layout.skill_files(), *(fact.file for fact in facts)}
    names |= {OF_USER + name for name in layout.user.skill_files()} if layout.user else set()
    lines = {
        (_shelf(name), bullet.strip()): (name, bullet)
        for name in names
        if not is_document(name)
        for bullet in MarkdownFile.read(layout.path(name)).bullets()
    }
    found = []
    for fact in facts:
        if not (line := lines.get((_shelf(fact.file), fact.bullet.strip()))):
            raise _changed_since(f"“{shorten(fact.text, 80)}”")
        found.append(replace(fact, file=line[0], bullet=line[1]))
    return found


def _shelf(name: str) -> tuple[str, bool]:
    """The same for all the files between which a line moves unchanged."""
    return name.partition("/references/")[0].removesuffix("/SKILL.md"), holds_superseded(name)


def _check_not_published(layout: Layout, versions: Versions) -> None:
    """A tombstone takes a new fact out of the tracked files. A change to a line there has no such way back."""
    if not (names := [name for name in layout.trusted_tracked_files() if not is_document(name)]):
        return
    lines = {fact.id: fact for name in names for fact in facts_in(layout, name)}
    earlier = {fact.id: fact for fact in _removed(versions) if fact.status == ACTIVE}
    for fact in (fact for fact in _added(versions) if fact.status == ACTIVE):
        line, old = lines.get(fact.id), earlier.get(fact.id)
        if fact.over:
            is_written = not line or seal(line) != fact.over
        else:
            is_written = bool(line and old and (seal(old) != seal(line) or old.share != fact.share))
        if is_written:
            raise MemskillsError(
                f"The change to “{shorten(fact.text, 80)}” is in the shared files by now, so nothing was undone. "
                "Change it again instead, such as with `memskills share --off`."
            )


def _changed_since(what: str) -> MemskillsError:
    return MemskillsError(f"{what} has changed since that commit, so nothing was undone. Undo the later change first.")


def lost_lines(before: bytes, after: bytes, reworded: Collection[str]) -> list[str]:
    """Each run of lines follows the lines that stood above it. `reworded` are bullets that come back in another way."""
    old, new = _lines(before), _lines(after)
    bullets = {line for bullet in MarkdownFile(after).bullets() for line in _stripped(bullet.splitlines())}
    staying = bullets | {line for bullet in reworded for line in _stripped(bullet.splitlines())}
    found = []
    for kind, start, end, place, until in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        run = old[start:end]
        # The undo takes out bullets that came in a run's place. Prose stays, and the run would only repeat it.
        is_lost = kind in ("delete", "replace") and _stripped(new[place:until]) <= bullets
        if is_lost and staying.isdisjoint(_stripped(run)) and (anchor := _anchor(new, place)):
            found += [anchor, "".join(run)]
    return found


def _stripped(lines: list[str]) -> set[str]:
    return set(map(str.strip, lines))


def _anchor(lines: list[str], place: int) -> str:
    """As few of the lines above the place as tell it from every other."""
    text = "".join(["\n", *lines])
    candidates = ("".join(lines[first:place]) for first in reversed(range(place)))
    return next((above for above in candidates if above.strip() and text.count(f"\n{above}") == 1), "")


def _lines(data: bytes) -> list[str]:
    body = without_list(without_front_matter(MarkdownFile(data).text))
    return [f"{line}\n" for line in body.encode("utf-8", "replace").decode().splitlines()]
