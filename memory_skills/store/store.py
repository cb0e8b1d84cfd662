"""Every write to the memory: under the lock, whole even after a crash, and committed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from memory_skills.bundled import template_path
from memory_skills.errors import MemskillsError
from memory_skills.store import status
from memory_skills.store.change import Change
from memory_skills.store.description import has_broken_header, refresh_description
from memory_skills.store.facts import Fact, parse_bullet
from memory_skills.store.files import (
    Json,
    append_rows,
    read_bytes,
    read_json,
    read_rows,
    signature,
    touch,
    write_atomically,
    write_json,
)
from memory_skills.store.git import exclude, is_tracked
from memory_skills.store.history import KEYWORDS_ONLY, History
from memory_skills.store.layout import (
    CATEGORIES,
    FORMAT,
    SCRATCH,
    SKILL_FOLDERS,
    Layout,
    markdown_files,
    skill_file,
)
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.secrets import redact

LOCK_SECONDS = 120
_HOOK_BYTES = 5_000_000
COPY_MARKER = ".memskills-copy"


class Store:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.history = History(layout)
        self.warnings: list[str] = []
        self._unfinished = layout.state / "change.json"

    def create(self) -> None:
        """Make whatever is missing. Safe to repeat, and to race."""
        layout = self.layout
        if layout.exists:
            layout.check_format()
        if layout.state.is_symlink():
            raise MemskillsError(f"{layout.state} is a symlink, and private state must not lead elsewhere. Remove it.")
        layout.state.mkdir(mode=0o700, exist_ok=True)
        with locked(layout.state / "write.lock", LOCK_SECONDS):
            self.keep_apart_from_repository()
            if not layout.is_apart:
                exclude(layout, [f".agents/skills/{folder}" for folder in SKILL_FOLDERS])
            self._restore_missing()
            if not layout.exists:
                write_atomically(layout.state / ".gitignore", b"*\n")
                write_atomically(layout.state / "id", os.urandom(16).hex().encode())
                self.history.commit("Create the memory")
                write_atomically(layout.state / "format", f"{FORMAT}\n".encode())

    @contextmanager
    def writing(self, timeout: float = LOCK_SECONDS) -> Iterator[None]:
        """Hold the write lock, with everything that happened since the last commit accounted for."""
        with locked(self.layout.state / "write.lock", timeout):
            self.keep_apart_from_repository()
            if unfinished := read_json(self._unfinished):
                self._carry_out(Change(**unfinished))
            if status.has_hand_edits(self.layout):
                self._restore_missing()
                self._commit_hand_edits()
            yield

    def keep_apart_from_repository(self) -> None:
        """Files that came with a clone or a pull are neither believed nor changed: ours move to private state."""
        layout = self.layout
        if layout.is_apart or not (layout.has_foreign_links() or self._is_tracked()):
            return
        for name in markdown_files(layout.history):
            write_atomically(layout.state / "skills" / name, read_bytes(layout.history / name))
        touch(layout.state / "apart")
        self.warnings.append(
            f"{layout.project_skills} holds tracked memory files or symlinks, which are not loaded. Your own facts are "
            f"kept in {layout.skills}. To load the tracked files too, read them and run `memskills init --share`."
        )

    def _is_tracked(self) -> bool:
        # git is asked again only when its index has changed.
        git_index = signature(self.layout.git_dir / "index") if self.layout.git_dir else ""
        checked = self.layout.state / "untracked-at"
        if git_index.encode() == read_bytes(checked):
            return False
        folder = self.layout.project_skills.resolve().relative_to(self.layout.root).as_posix()
        if is_tracked(self.layout.root, *(f":(icase){folder}/{name}" for name in SKILL_FOLDERS[1:])):
            return True
        write_atomically(checked, git_index.encode(), durable=False)
        return False

    def commit_small_hand_edits(self) -> bool:
        """For a hook: False if there is too much to do, and BusyError rather than a wait."""
        paths = [
            folder / name for folder in (self.layout.skills, self.layout.history) for name in markdown_files(folder)
        ]
        if self._unfinished.exists() or sum(path.stat().st_size for path in paths) > _HOOK_BYTES:
            return False
        with self.writing(timeout=0):
            return True

    def apply(self, change: Change) -> None:
        """Make the change as one commit. The caller is `writing`."""
        self._spare_broken_files(change)
        # Written first, so that the next writer can finish what a killed one began.
        write_json(self._unfinished, asdict(change))
        self._carry_out(change)

    def refresh_descriptions(self, *, always: bool = False) -> None:
        """Bring the keywords up to date with hand edits. The caller is `writing`."""
        marker = self.layout.state / "keywords-due"
        if always or marker.exists():
            for category in CATEGORIES:
                self._edit(skill_file(category), [], [])
            self.history.commit(KEYWORDS_ONLY)
            marker.unlink(missing_ok=True)

    def broken_files(self) -> list[str]:
        names = map(skill_file, CATEGORIES)
        return [name for name in names if has_broken_header(MarkdownFile.read(self.layout.path(name)))]

    def sources(self, fact_id: str) -> list[Json]:
        rows = [row for row, _ in read_rows(self.layout.state / "sources.jsonl") if row.get("fact") == fact_id]
        return list({(row["turn"], row["quote"]): row for row in rows}.values())

    def _spare_broken_files(self, change: Change) -> None:
        for name in self.broken_files():
            problem = f"The front matter of {self.layout.path(name)} is not valid YAML. Mend it by hand"
            if name in change.remove:
                raise MemskillsError(f"{problem}, then try again; nothing was changed.")
            if name in change.add:
                beside = name.replace("SKILL.md", "references/unfiled.md")
                change.add.setdefault(beside, []).extend(change.add.pop(name))
                self.warnings.append(f"{problem}. Until then new facts go to {beside}.")

    def _carry_out(self, change: Change) -> None:
        append_rows(self.layout.state / "sources.jsonl", change.sources)
        # Additions first and scratch last, so that a reader never finds a fact in no file at all.
        names = sorted({*change.add, *change.remove}, key=lambda name: (name == SCRATCH, name in change.remove, name))
        for name in names:
            self._edit(name, change.remove.get(name, []), change.add.get(name, []))
        if names and names != [SCRATCH]:
            self.history.commit(change.message)
        self._unfinished.unlink(missing_ok=True)

    def _edit(self, name: str, remove: list[str], add: list[str]) -> None:
        path = self.layout.path(name)
        before = read_bytes(path)
        file = MarkdownFile(before or _skeleton(name))
        gone = set(remove)
        file.edit(gone, [bullet for bullet in add if bullet not in gone])
        if name.endswith("/SKILL.md"):
            refresh_description(file, name)
        if (after := file.to_bytes()) != before:
            self._write(name, after)
        # Where symlinks are unavailable, a host's folder holds copies.
        for marker in self.layout.checkout.glob(f".*/skills/{name.partition('/')[0]}/{COPY_MARKER}"):
            if marker.resolve() != marker or is_tracked(self.layout.checkout, str(marker)):
                continue
            write_atomically(marker.parent.parent / name, after, private=False)

    def _restore_missing(self) -> None:
        """A SKILL.md that vanished, as after `git clean`, was not forgotten."""
        layout, committed = self.layout, markdown_files(self.layout.history)
        if not os.path.lexists(layout.skills / "memory"):
            self._write("memory/SKILL.md", read_bytes(template_path("memory/SKILL.md")))
        restored = []
        for name in map(skill_file, CATEGORIES):
            if layout.path(name).exists():
                continue
            folder = name.removesuffix("SKILL.md")
            for lost in (other for other in committed if other.startswith(folder) and not layout.path(other).exists()):
                self._write(lost, read_bytes(layout.history / lost))
            if name in committed:
                restored.append(folder.rstrip("/"))
            else:
                self._write(name, _skeleton(name))
        if restored:
            self.warnings.append(f"Restored {', '.join(restored)} in {layout.skills} from the memory's history.")

    def _write(self, name: str, data: bytes) -> None:
        write_atomically(self.layout.path(name), data, private=self.layout.is_private(name))

    def _commit_hand_edits(self) -> None:
        added, removed = self._hand_edits()
        kept = {fact.id for fact in added} | {redact(fact.text) for fact in added}
        deleted = [fact for fact in removed if fact.id not in kept and fact.text not in kept]
        change = Change(subject="Edit by hand")
        for fact in added:
            change.tell("Write", fact)
        for name in {fact.file for fact in added if redact(fact.text) != fact.text}:
            self.warnings.append(
                f"{self.layout.path(name)} holds a secret. It is masked when loaded; take it out of the file."
            )
        for fact in deleted:
            change.erase(fact._replace(text=redact(fact.text)))
            change.tell("Forget", fact)
        for name, bullets in change.add.items():
            self._edit(name, [], bullets)
        if added or removed:
            touch(self.layout.state / "keywords-due")
        self.history.commit(change.message)
        status.add_news(self.layout, {status.DELETED_BY_HAND: len(deleted)})

    def _hand_edits(self) -> tuple[list[Fact], list[Fact]]:
        added, removed = [], []
        for name in sorted({*self.layout.skill_files(), *markdown_files(self.layout.history)}):
            now = dict.fromkeys(MarkdownFile.read(self.layout.path(name)).bullets())
            then = dict.fromkeys(MarkdownFile.read(self.layout.history / name).bullets())
            added += [parse_bullet(bullet, name) for bullet in now if bullet not in then]
            removed += [parse_bullet(bullet, name) for bullet in then if bullet not in now]
        return added, removed


def _skeleton(name: str) -> bytes:
    folder, _, file = name.rpartition("/")
    return read_bytes(template_path(f"skills/{folder}.md" if file == "SKILL.md" else f"skills/{file}"))
