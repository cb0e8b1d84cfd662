"""Sharing with a team: setting a clone up, and writing the shared facts into the repository's tracked files."""

import re
import shutil
from collections.abc import Collection
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.store import topics
from memory_skills.store.bullets import format_bullet, parse_bullet
from memory_skills.store.change import Change, revived
from memory_skills.store.description import misses_facts, refresh_description
from memory_skills.store.facts import ACTIVE, PENDING, SUPERSEDED, Fact, ancestors, is_former_wording, new_id, now
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    OF_USER,
    PENDING_FILE,
    TRACKED,
    is_document,
    skill_file,
    superseded_file,
    unprefixed,
)
from memory_skills.store.files import Json, read_bytes, read_json, remove_tree, write_atomically, write_json
from memory_skills.store.git import exclude, is_tracked, pattern_of, project_git, set_lines
from memory_skills.store.history import PUBLISHED, REVIVED
from memory_skills.store.layout import SHARED, Layout
from memory_skills.store.markdown import MarkdownFile, skeleton
from memory_skills.store.private_skills import make_private
from memory_skills.store.sources import sources_of
from memory_skills.store.store import Store
from memory_skills.store.team.merging import merged_files
from memory_skills.store.team.overlay import facts_in, seal, standing_facts
from memory_skills.store.team.shareable import is_shared, shared_bullet, shelf_of
from memory_skills.store.team.signposts import add_signposts, signpost_of
from memory_skills.store.team.trail import on_any_branch, read_trail
from memory_skills.text.personal import is_personal
from memory_skills.text.plain import digest
from memory_skills.text.secrets import redact

_CONFLICT = r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)"
# One new fact is a one-line diff, so the keywords wait for a larger change.
_KEYWORDS_FROM = 4
SHARED_PATHS = ".agents/skills/memory-*"


class Difference:
    """Between the private files and this worktree's tracked ones."""

    def __init__(self, layout: Layout, folders: Collection[str]) -> None:
        names = [unprefixed(name) for name in layout.trusted_tracked_files() if not is_document(name)]
        self.files = {name: _healed(layout, name) for name in names}
        self.there = [fact for name, file in self.files.items() for fact in file.facts(name)]
        self.own = _own_facts(layout)
        self.present = {fact.id for fact in self.there}
        trail = read_trail(layout, self.present)
        self.forgotten = trail.deleted | {fact.id for fact in self.own if fact.file == FORGOTTEN_FILE}
        # A private copy stays behind, so that no switch of branches can lose the fact.
        unknown = {fact.id for fact in self.own} - self.present - trail.committed - self.forgotten
        elsewhere = unknown & on_any_branch(layout) if unknown else set()
        # A correction that waits on another branch must not take the old fact from this one.
        waiting = {old for fact in self.own if fact.id in elsewhere for old in fact.replaces}
        self.past = {f.id: f.until for f in self.own + self.there if f.status == SUPERSEDED and f.id not in waiting}
        written = _taken_out(layout)
        self.withheld = unknown & written
        self.private = {fact.id for fact in self.own if fact.share == "no" or fact.scope == "user"}
        self.parents, sheltered = _surroundings(layout, self.own, folders)
        shared = [f for f in self.own if f.status == ACTIVE and f.id not in sheltered and is_shared(layout, f, folders)]
        new = unknown - elsewhere - self.withheld - waiting - self.past.keys()
        self.new = [fact for fact in shared if fact.id in new]
        self.never_shared = {f.id for f in self.own} - {f.id for f in shared} - trail.committed - written


def _surroundings(layout: Layout, own: list[Fact], folders: Collection[str]) -> tuple[dict[str, str], set[str]]:
    """Each sub-bullet's parent; and the facts below a private bullet or a personal heading, unless shared by name."""
    parents: dict[str, str] = {}
    sheltered: set[str] = set()
    by_line = {(fact.file, fact.bullet): fact for fact in own}
    for name in {fact.file for fact in own if fact.status == ACTIVE}:
        file = MarkdownFile.read(layout.path(name))
        for bullet, below in file.sub_bullets().items():
            parent, children = by_line[name, bullet], [by_line[name, child].id for child in below]
            parents |= dict.fromkeys(children, parent.id)
            sheltered.update(() if is_shared(layout, parent, folders) else children)
        personal = (text for title, text in file.sections() if is_personal(title))
        sheltered |= {f.id for text in personal for f in MarkdownFile(text.encode("utf-8", "replace")).facts(name)}
    return parents, sheltered - {fact.id for fact in own if fact.share == "yes"}


def _own_facts(layout: Layout) -> list[Fact]:
    names = [FORGOTTEN_FILE, *layout.skill_files()]
    names += [OF_USER + name for name in layout.user.skill_files()] if layout.user else []
    return [fact for name in names if not is_document(name) for fact in facts_in(layout, name)]


def unpublished(layout: Layout, folders: Collection[str]) -> list[Fact]:
    """What would be written next, if these folders were shared."""
    return Difference(layout, folders).new if folders else []


def publish(store: Store) -> list[str]:
    """Bring this worktree's tracked files up to date. Returns a line for each fact. The caller is `writing`."""
    layout = store.layout
    if not layout.shared or layout.has_foreign_links():
        return []
    diff = Difference(layout, layout.shared)
    replaced = {fact.id: fact.replaces for fact in diff.own + diff.there}
    private = [fact for fact in diff.own if fact.id in diff.private and fact.id in diff.present]
    withdrawn = {key for fact in private for key in (fact.id, *ancestors(fact, replaced))}
    gone = diff.forgotten | withdrawn
    leaving = [fact for fact in diff.there if fact.id in gone]
    active = [fact for fact in diff.there if fact.status == ACTIVE and fact.id not in gone]
    ended = [fact for fact in active if fact.id in diff.past]
    staying = [fact for fact in active if fact.id not in diff.past]
    filed = {fact.id for fact in diff.there if fact.status == SUPERSEDED}
    ahead = {(fact.id, fact.over): fact for fact in diff.own if fact.over}
    edited = {line: ahead[key] for line in staying if (key := (line.id, seal(line))) in ahead}
    # Versions that the team never had stay private, so a correction names the last one that it did have.
    unseen = {key: olds for key, olds in replaced.items() if key not in diff.present}
    new = [replace(f, replaces=tuple(old for old in ancestors(f, unseen) if old in diff.present)) for f in diff.new]
    past = [replace(fact, status=SUPERSEDED, until=diff.past[fact.id]) for fact in ended if fact.id not in filed]
    _edit(layout, diff.files, leaving + ended + _repeats(diff.there), edited, new + past)
    _nest(diff.files, {fact.id: diff.parents[fact.id] for fact in new if fact.id in diff.parents})
    save_tracked(layout.tracked_skills, diff.files, is_large=len(new + past) >= _KEYWORDS_FROM or bool(leaving))
    _mark_private_copies(store, diff)
    _note_written(layout, {fact.id for fact in new}, {fact.id for fact in leaving} | diff.withheld)
    store.warnings += _ready_for_git(layout)
    heirs = {old for fact in new + staying for old in fact.replaces}
    store.warnings += [
        f"“{redact(fact.text)}” has ended for the team too. What replaced it is private; `memskills share` sends it."
        for fact in ended
        if fact.id not in heirs
    ]
    told = [f"Share: {fact.text}" for fact in (*new, *edited.values())]
    return [*map(redact, told + [f"Unshare: {fact.text}" for fact in leaving + ended])]


def _ready_for_git(layout: Layout) -> list[str]:
    """Returns what to tell the user, if git does not know all that the team should get."""

    def git(*arguments: str) -> str:
        return project_git(layout.checkout, *arguments)

    folders = [folder for folder in layout.shared if (layout.tracked_skills / folder / "SKILL.md").is_file()]
    paths = [f".agents/skills/{folder}" for folder in folders]
    if not paths:
        return []
    # Only along with a commit that is due anyway: an untracked file makes the pull refuse that brings a teammate's.
    written = add_signposts(layout, folders) if git("status", "--porcelain", "-uall", "--", *paths) else []
    ignored = [name for name in written if git("check-ignore", "--", f"{name}/SKILL.md")]
    untracked = ("ls-files", "--others", "--exclude-standard", "--")
    paths += [name for name in map(signpost_of, folders) if git(*untracked, name)]
    commands = [f"`git add {' '.join(paths)}`"] if git(*untracked, *paths) else []
    commands += [f"`git add -f {' '.join(ignored)}`"] if ignored else []
    return [f"The team gets the new files once you run {' and '.join(commands)} in {layout.checkout}."] * bool(commands)


def _mark_private_copies(store: Store, diff: Difference) -> None:
    """Their changes are written now. And a line that someone took out again before committing stays private."""
    change = Change(subject=PUBLISHED)
    for fact in (fact for fact in diff.own if fact.status == ACTIVE):
        marked = replace(fact, over="") if fact.over and fact.id in diff.present else fact
        if (marked := replace(marked, share="no") if fact.id in diff.withheld else marked) != fact:
            change.reword(fact, format_bullet(marked))
    if change.reworded:
        store.apply(change)


def _written(layout: Layout) -> tuple[Path, Json, str]:
    """The note of what was written, its content, and a mark that changes when git may have taken lines away."""
    path, log = layout.state / "written.json", project_git(layout.checkout, "reflog", "--format=%gs", "HEAD")
    moves = [line for line in log.splitlines() if not line.startswith("commit")]
    return path, read_json(path), digest(str(layout.checkout), *moves)


def _note_written(layout: Layout, added: set[str], removed: set[str]) -> None:
    path, saved, mark = _written(layout)
    if added or removed:
        ids = added.union(saved["ids"] if saved.get("mark") == mark else []) - removed
        write_json(path, {"mark": mark, "ids": sorted(ids), "withheld": sorted({*saved.get("withheld", [])} - removed)})


def _taken_out(layout: Layout) -> set[str]:
    """Ids that a person has taken out, if they are not in the files."""
    _, saved, mark = _written(layout)
    return {*saved.get("withheld", []), *(saved["ids"] if saved.get("mark") == mark else [])}


def retired_by_repository(layout: Layout) -> set[str]:
    """Ids that cannot be active again, since every clone knows them as deleted or superseded."""
    if not layout.shared:
        return set()
    there = [fact for name in layout.trusted_tracked_files() for fact in facts_in(layout, name)]
    trail = read_trail(layout, present := {fact.id for fact in there})
    return trail.deleted | (trail.committed - present) | {fact.id for fact in there if fact.status == SUPERSEDED}


def under_a_new_id(layout: Layout, change: Change, fact: Fact) -> Fact:
    """With its sources."""
    again = replace(fact, id=new_id(fact.id, now(), "again"), over="")
    change.sources += [source.row(again.id) for source in sources_of(layout, [fact.id])[fact.id]]
    return again


def revive(store: Store) -> None:
    """After an `undo`, what the tracked files still retire comes back under a new id. The caller is `writing`."""
    layout, change = store.layout, Change(subject=REVIVED)
    own = [name for name in layout.skill_files() if not is_document(name)]
    standing = standing_facts(layout, [FORGOTTEN_FILE, *own, *layout.trusted_tracked_files()])
    active = {fact.id for facts in standing.values() for fact in facts if fact.status in (ACTIVE, PENDING)}
    patch = store.history.log(1, patch=True)[0].patch
    retiring = (part for part in patch.split("diff --git ") if re.match(r"\S*(?:forgotten|superseded)\.md", part))
    lines = [line for part in retiring for line in part.splitlines() if line[1:3] == "- "]
    undone = {
        fact.id: fact
        for line in lines
        if (fact := parse_bullet(line[1:], FORGOTTEN_FILE)).id not in active and line[0] == "-"
    }
    still = {
        fact.id
        for name in (FORGOTTEN_FILE, PENDING_FILE, *own)
        for fact in facts_in(layout, name)
        if fact.status != ACTIVE
    }
    categories = {fact.id: fact.category for facts in standing.values() for fact in facts}
    for fact in (fact for fact in undone.values() if fact.id not in still and not is_former_wording(fact)):
        again = replace(revived(fact), replaces=(), category=categories.get(fact.id, fact.category))
        change.tell("Restore", change.put(under_a_new_id(layout, change, again), ACTIVE))
    store.apply(change)


def _repeats(facts: list[Fact]) -> list[Fact]:
    """Two clones may have moved one fact to two topics. Every clone keeps the same line, which will not move again."""
    ranked = sorted(facts, key=lambda fact: (fact.file.endswith("/SKILL.md"), fact.file), reverse=True)
    first = {(fact.id, fact.text, fact.status): fact for fact in ranked}
    return [fact for fact in facts if first[fact.id, fact.text, fact.status] != fact]


def _edit(
    layout: Layout, files: dict[str, MarkdownFile], removed: list[Fact], edited: dict[Fact, Fact], added: list[Fact]
) -> None:
    new: dict[str, list[str]] = {}
    for old, fact in edited.items():
        line = f"{shared_bullet(layout, replace(fact, replaces=old.replaces))} {old.aside}".rstrip()
        if old.file.startswith(f"memory-{shelf_of(layout, fact)}/"):
            files[old.file].replace({old.bullet: line})
        else:
            below = files[old.file].sub_bullets().get(old.bullet, [])
            files[old.file].edit({old.bullet, *below})
            new.setdefault(skill_file(shelf_of(layout, fact)), []).extend([line, *below])
    for fact in sorted(added, key=lambda fact: fact.moment):
        shelf = shelf_of(layout, fact)
        files.setdefault(skill_file(shelf), MarkdownFile(skeleton(skill_file(shelf))))
        new.setdefault((skill_file if fact.status == ACTIVE else superseded_file)(shelf), []).append(
            shared_bullet(layout, fact)
        )
    for name in {*new, *(fact.file for fact in removed)}:
        file = files.setdefault(name, MarkdownFile(skeleton(name)))
        file.edit({fact.bullet for fact in removed if fact.file == name}, new.get(name, []))


def _nest(files: dict[str, MarkdownFile], parents: dict[str, str]) -> None:
    """A sub-bullet may mean something else without the bullet above it."""
    for name, file in files.items() if parents else ():
        lines = {fact.id: fact.bullet for fact in file.facts(name)}
        for child, parent in parents.items():
            if child in lines and parent in lines:
                file.edit({lines[child]})
                above = [lines[parent], *file.sub_bullets().get(lines[parent], [])][-1]
                lines[child] = " " * (len(lines[parent]) - len(lines[parent].lstrip()) + 2) + lines[child]
                file.insert_after(f"{above}\n", f"{lines[child]}\n")


def save_tracked(skills: Path, files: dict[str, MarkdownFile], *, is_large: bool) -> None:
    moved = topics.fit(files, set(files) if is_large else ())
    for name, file in sorted(files.items(), key=lambda pair: pair[0].endswith("/SKILL.md")):
        if name.endswith("/SKILL.md") and (is_large or name in moved or misses_facts(file, name)):
            refresh_description(file, name)
        if file.to_bytes() != read_bytes(skills / name):
            write_atomically(skills / name, file.to_bytes(), private=False)


def _healed(layout: Layout, name: str) -> MarkdownFile:
    """After a merge that ran without our driver."""
    file = MarkdownFile.read(layout.path(TRACKED + name))
    if not re.search(_CONFLICT, file.text):
        return file
    ours, theirs = ({name: re.sub(_CONFLICT, side, file.text).encode("utf-8", "replace")} for side in (r"\1", r"\2"))
    # Against no base both sides are kept. The history then says which lines were deleted.
    return MarkdownFile(merged_files({}, ours, theirs)[name])


def start_sharing(store: Store, folders: list[str]) -> list[str]:
    """Returns a line for each fact that it wrote to the repository's files."""
    if store.layout.git_dir is None:
        raise MemskillsError("Sharing needs a git repository. Run `git init`, then try again.")
    with store.writing() as layout:
        new = set(folders) - set(layout.shared)
        # The team's files start empty: prose, past versions and topic names may all be personal.
        for folder in new - set(layout.private_folders):
            shutil.copytree(
                layout.project_skills / folder, layout.state / "skills" / folder, symlinks=True, dirs_exist_ok=True
            )
            remove_tree(layout.project_skills / folder)
        make_private(layout, new)
        write_atomically(layout.state / SHARED, " ".join(sorted({*layout.shared, *new})).encode())
        layout = store.reread()
        exclude(layout, [f".agents/skills/{folder}" for folder in new], present=False)
        # Beside a team's files, an untracked one would make the pull refuse that brings theirs.
        if not is_tracked_by_repository(layout) and not layout.has_foreign_links():
            for name in (f"{folder}/SKILL.md" for folder in new if not (layout.tracked_skills / folder).exists()):
                write_atomically(layout.tracked_skills / name, skeleton(name), private=False)
            return publish(store)
    return []


def is_tracked_by_repository(layout: Layout) -> bool:
    return layout.git_dir is not None and is_tracked(layout.checkout, SHARED_PATHS)


def set_merge_driver(layout: Layout, command: str) -> None:
    """In the clone's own config, since git runs no driver that a repository names. An empty command removes it."""
    patterns = [pattern_of(layout, SHARED_PATHS) + "/**/*.md merge=memskills"]
    set_lines(layout, "attributes", patterns, present=bool(command))
    if not command:
        project_git(layout.checkout, "config", "--local", "--remove-section", "merge.memskills")
    elif project_git(layout.checkout, "config", "--local", "merge.memskills.driver").strip() != command:
        project_git(layout.checkout, "config", "--local", "merge.memskills.driver", command)
