"""Reverting a commit in a new one: the last change byte for byte, an earlier one fact by fact."""

from memory_skills.edit.lost_lines import lost_lines
from memory_skills.errors import MemskillsError
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.change import Change, is_own_file, placed
from memory_skills.store.facts import ACTIVE, NOTED, Fact, parse_bullet
from memory_skills.store.files import decode, read_bytes
from memory_skills.store.history import USER_COMMIT, Commit, History, Versions
from memory_skills.store.layout import FORGOTTEN_FILE, OF_USER, Layout, holds_superseded, is_document
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.overlay import facts_in
from memory_skills.store.publishing import revive
from memory_skills.store.store import Store
from memory_skills.text.plain import shorten


def undo(store: Store, commit_id: str | None = None) -> Commit:
    history = store.history
    with store.writing():
        last = history.last_change()
        commit = history.log(1, start=commit_id)[0] if commit_id is not None else last
        if commit is None:
            raise MemskillsError("Nothing to undo: the memory has not changed since it was created.")
        if commit.is_upkeep:
            raise MemskillsError(f"{commit.id} is only upkeep, so there is nothing to undo.")
        if history.is_synced(commit):
            raise MemskillsError(
                "That change has been through `sync`, and undoing it could take other machines' facts away. "
                "Use `forget` or `add`."
            )
        versions = history.versions(commit.id, commit.id)
        change = Change(subject=f'Undo "{commit.subject}"')
        published = _published(store.layout, versions)
        if commit == last and not published and _is_last_for_user(store.layout, versions):
            _restore_files(store, history.versions(commit.id, "HEAD"), change)
        else:
            _restore_facts(store.layout, versions, change)
        for fact in published:
            change.erase(fact)
        if commit.subject.startswith("Forget: ") and versions.keys() == {FORGOTTEN_FILE}:
            # It was still a note, and scratch has no history.
            change.put(_added(versions)[-1]._replace(extras=()), NOTED)
        store.apply(change)
        history.commit(change.subject)  # if only the user's store changed
        if store.layout.shared:
            revive(store)
    return commit


def _is_last_for_user(layout: Layout, versions: Versions) -> bool:
    """Another project may have written to the user's store since."""
    user = layout.user
    return not (user and USER_COMMIT in versions) or History(user).head() == decode(versions[USER_COMMIT][1])


def _restore_files(store: Store, versions: Versions, change: Change) -> None:
    if versions.pop(USER_COMMIT, None) and (user := store.layout.user):
        undo(Store(user), History(user).head())
        store.history.note_user_commit(History(user).head())
    for name, (before, _) in versions.items():
        change.rewrite(name, read_bytes(store.layout.path(name)), before)


def _restore_facts(layout: Layout, versions: Versions, change: Change) -> None:
    versions = {name: pair for name, pair in versions.items() if is_own_file(name)} | _of_user(layout, versions)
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
    for fact in removed:
        name = fact.file if layout.path(fact.file).exists() else placed(fact, fact.status).file
        if fact.id in successors and successors[fact.id].file == name:
            change.reword(successors[fact.id], fact.bullet.lstrip())
        change.add.setdefault(name, []).append(fact.bullet.lstrip())
    for name in (name for name in versions if not is_document(name) and layout.path(name).exists()):
        reworded = [fact.bullet for fact in removed if fact.id in successors and successors[fact.id].file == name]
        if lines := lost_lines(*versions[name], reworded):
            change.restored[name] = lines
    if not (change.add or change.remove or change.rewrites or change.restored):
        raise MemskillsError("That commit changed no fact, and only the last change can be undone byte for byte.")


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
        found.append(fact._replace(file=line[0], bullet=line[1]))
    return found


def _shelf(name: str) -> tuple[str, bool]:
    """The same for all the files between which a line moves unchanged."""
    return name.partition("/references/")[0].removesuffix("/SKILL.md"), holds_superseded(name)


def _published(layout: Layout, versions: Versions) -> list[Fact]:
    """The commit's new facts that are in the tracked files by now. Only a tombstone takes them out there."""
    names = [name for name in layout.trusted_tracked_files() if not is_document(name)]
    if not names:
        return []
    tracked = {fact.id: fact.text for name in names for fact in facts_in(layout, name)}
    earlier = {fact.id: fact.text for fact in _removed(versions)}
    added = [fact for fact in _added(versions) if fact.status == ACTIVE and fact.id in tracked]
    if reworded := [fact for fact in added if earlier.get(fact.id, tracked[fact.id]) != tracked[fact.id]]:
        raise MemskillsError(f"“{shorten(reworded[0].text, 80)}” is in a shared file by now. Edit it instead.")
    return [fact for fact in added if fact.id not in earlier]


def _changed_since(what: str) -> MemskillsError:
    return MemskillsError(f"{what} has changed since that commit, so nothing was undone. Undo the later change first.")
