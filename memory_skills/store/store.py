"""Every write to the memory: under the lock, whole even after a crash, and committed."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

from memory_skills.errors import MemskillsError
from memory_skills.store import status, topics
from memory_skills.store.change import Change
from memory_skills.store.description import has_broken_header, refresh_description
from memory_skills.store.facts import NOTED
from memory_skills.store.files import (
    Json,
    append_rows,
    decode,
    make_private_folder,
    read_bytes,
    read_json,
    read_rows,
    signature,
    touch,
    write_atomically,
    write_json,
)
from memory_skills.store.git import exclude, is_tracked, project_git
from memory_skills.store.hand_edits import find_hand_edits
from memory_skills.store.history import FILED_BY_TOPIC, KEYWORDS_ONLY, USER_COMMIT, Commit, History
from memory_skills.store.layout import (
    CATEGORIES,
    FORGOTTEN,
    FORMAT,
    SCRATCH,
    SKILL_FOLDERS,
    Layout,
    is_document,
    markdown_files,
    skill_file,
)
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.restore import missing_files, skeleton

LOCK_SECONDS = 120
_HOOK_BYTES = 5_000_000
_HOOK_NEW_BYTES = 400_000
COPY_MARKER = ".memskills-copy"


class Store:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.history = History(layout)
        self.warnings: list[str] = []
        self._unfinished = layout.state / status.UNFINISHED

    def create(self) -> None:
        """Make whatever is missing. Safe to repeat, and to race."""
        layout = self.layout
        if layout.exists:
            layout.check_format()
        if layout.state.is_symlink():
            raise MemskillsError(f"{layout.state} is a symlink, and private state must not lead elsewhere. Remove it.")
        make_private_folder(layout.state)
        if layout.is_guest:
            touch(layout.state / "apart")
        with locked(layout.state / "write.lock", LOCK_SECONDS):
            self.keep_apart_from_repository()
            exclude(layout, [f".agents/skills/{folder}" for folder in SKILL_FOLDERS if folder not in layout.apart])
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
            self.layout.check_format()
            self.keep_apart_from_repository()
            self._restore_missing()
            if unfinished := read_json(self._unfinished):
                self._note_hand_edits(Change(**unfinished))
                self._carry_out(Change(**unfinished))
            self._unfinished.unlink(missing_ok=True)
            if status.has_hand_edits(self.layout):
                self.history.commit(self._note_hand_edits(Change()))
            yield

    def keep_apart_from_repository(self) -> None:
        """Files that came with a clone or a pull are neither believed nor changed: ours move to private state."""
        layout = self.layout
        if SKILL_FOLDERS[0] in layout.apart:
            return
        if taken := set(SKILL_FOLDERS if layout.has_foreign_links() else self._tracked_folders()) - set(layout.apart):
            self.set_apart(taken)
            self.warnings.append(
                f"{layout.project_skills} holds tracked memory files or symlinks, which are not loaded. Your own facts "
                f"are kept in {layout.state / 'skills'}. To load the tracked files too, read them and run "
                "`memskills init --share`."
            )

    def set_apart(self, folders: Collection[str]) -> None:
        """Keep our own files of these skills in private state from now on, as they were last committed."""
        layout = self.layout
        for name in markdown_files(layout.history, set(folders) - set(layout.apart)):
            write_atomically(layout.state / "skills" / name, read_bytes(layout.history / name))
        write_atomically(layout.state / "apart", " ".join(sorted({*layout.apart, *folders})).encode())

    def _tracked_folders(self) -> list[str]:
        # git is asked again only when its index has changed.
        git_index = signature(self.layout.git_dir / "index") if self.layout.git_dir else ""
        checked = self.layout.state / "untracked-at"
        if git_index.encode() == read_bytes(checked):
            return []
        parent = self.layout.project_skills.resolve().relative_to(self.layout.root).as_posix()
        listed = project_git(self.layout.root, "ls-files", "--", f":(icase){parent}").lower()
        tracked = [name for name in SKILL_FOLDERS[1:] if f"/{name}/" in listed or f"/{name}\n" in listed]
        if set(tracked) <= set(self.layout.apart):
            write_atomically(checked, git_index.encode(), durable=False)
        return tracked

    def commit_small_hand_edits(self) -> bool:
        """For a hook: False if there is too much to do, and BusyError rather than a wait."""
        history, committed = self.layout.history, read_json(self.layout.state / "committed.json")
        changed = [name for name, mark in self.layout.signatures().items() if mark != committed.get(name)]
        now = sum(self.layout.path(name).stat().st_size for name in changed)
        then = sum((history / name).stat().st_size for name in changed if (history / name).exists())
        if self._unfinished.exists() or now + then > _HOOK_BYTES or now - then > _HOOK_NEW_BYTES:
            return False
        with self.writing(timeout=0):
            return True

    def apply(self, change: Change) -> None:
        """Make the change as one commit. The caller is `writing`."""
        self._spare_broken_files(change)
        # Written first, so that the next writer can finish what a killed one began.
        write_json(self._unfinished, asdict(change))
        self._carry_out(change)

    def undo(self) -> Commit:
        """Put the files back as they were before the last change, in a new commit. The caller is `writing`."""
        commit, before = self.history.last_change()
        change = Change(subject=f'Undo "{commit.subject}"')
        if before.pop(USER_COMMIT, None) is not None:
            self._undo_in_user_store()
        for name, data in before.items():
            change.rewrite(name, read_bytes(self.layout.path(name)), data)
        if commit.subject.startswith("Forget: ") and before.keys() == {FORGOTTEN}:
            # It was still a note, and scratch has no history.
            change.put(MarkdownFile.read(self.layout.path(FORGOTTEN)).facts(FORGOTTEN)[-1]._replace(extras=()), NOTED)
        self.apply(change)
        self.history.commit(change.subject)  # if only the user's store changed
        return commit

    def _undo_in_user_store(self) -> None:
        if not (user := self.layout.user):
            return
        store = Store(user)
        with store.writing():
            if store.history.head() != decode(read_bytes(self.layout.history / USER_COMMIT)):
                raise MemskillsError(
                    "That change is in your user store, which has changed since. Use `forget` or `add`."
                )
            store.undo()
            self.history.note_user_commit(store.history.head())

    def refresh_descriptions(self, *, always: bool = False) -> None:
        """Bring the keywords up to date with hand edits. The caller is `writing`."""
        marker = self.layout.state / "keywords-due"
        if always or marker.exists():
            for category in CATEGORIES:
                self._edit(skill_file(category), [], [])
            self.history.commit(KEYWORDS_ONLY)
            marker.unlink(missing_ok=True)

    def fit_files(self) -> None:
        """Move what overflows to topic files, and bring their list up to date. The caller is `writing`."""
        layout, marker = self.layout, self.layout.state / "fitted.json"
        marks = {name: mark for name, mark in layout.signatures().items() if not is_document(name)}
        changed = {name for name, _ in read_json(marker).items() ^ marks.items()}
        folders = {name.partition("/")[0] for name in changed}
        before = {name: read_bytes(layout.path(name)) for name in marks if name.partition("/")[0] in folders}
        files = {name: MarkdownFile(data) for name, data in before.items()}
        change = Change(subject=FILED_BY_TOPIC)
        for name in topics.fit(files, changed):
            if name.endswith("/SKILL.md"):
                refresh_description(files[name], name)
            change.rewrite(name, before.get(name, b""), files[name].to_bytes())
        if change.revert:
            self.apply(change)
        write_json(marker, {n: mark for n, mark in layout.signatures().items() if not is_document(n)}, durable=False)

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
        touches_user = self._apply_to_user(change.for_user())
        for name in change.names:
            if name in change.revert:
                self._revert(name, *(text.encode("latin-1") for text in change.revert[name]))
            else:
                self._edit(name, change.remove.get(name, []), change.add.get(name, []), change.reworded.get(name, []))
        if change.names not in ([], [SCRATCH]) or touches_user or change.merged:
            # A file that an editor saved meanwhile lacks the other machine's facts, so the merge has to be made again.
            is_whole = all(
                read_bytes(self.layout.path(n)).decode("latin-1") == new for n, (_, new) in change.revert.items()
            )
            self.history.commit(change.message, merged=change.merged * is_whole)
        self._unfinished.unlink(missing_ok=True)

    def _apply_to_user(self, change: Change) -> bool:
        """The project's history notes the commit, so that `undo` can find it."""
        if not (change.names and (user := self.layout.user)):
            return False
        store = Store(user)
        with store.writing():
            store.apply(change)
            self.history.note_user_commit(store.history.head())
        return True

    def _edit(self, name: str, remove: list[str], add: list[str], reworded: Sequence[str] = ()) -> None:
        path, gone = self.layout.path(name), set(remove)
        while True:
            before = read_bytes(path)
            file = MarkdownFile(before or skeleton(name))
            file.replace(dict(zip(reworded[::2], reworded[1::2], strict=True)))
            file.edit(gone, [bullet for bullet in add if bullet not in gone])
            if name.endswith("/SKILL.md"):
                refresh_description(file, name)
            after = file.to_bytes()
            # An editor takes no lock, and may have saved meanwhile.
            if read_bytes(path) == before:
                break
        if after != before:
            self._write(name, after)
        self._update_copies(name, after)

    def _revert(self, name: str, expected: bytes, data: bytes) -> None:
        path = self.layout.path(name)
        if read_bytes(path) != expected:
            return  # done before a crash, or edited since
        if data:
            self._write(name, data)
        else:
            path.unlink(missing_ok=True)
        self._update_copies(name, data)

    def _update_copies(self, name: str, data: bytes) -> None:
        # Where symlinks are unavailable, a host's folder holds copies.
        if name.partition("/")[0] in self.layout.shared:
            return
        for marker in self.layout.checkout.glob(f".*/skills/{name.partition('/')[0]}/{COPY_MARKER}"):
            if marker.resolve() != marker or is_tracked(self.layout.checkout, str(marker)):
                continue
            write_atomically(marker.parent.parent / name, data, private=False)

    def _restore_missing(self) -> None:
        layout, missing = self.layout, missing_files(self.layout)
        for name, data in missing.items():
            self._write(name, data)
        if restored := sorted({name.partition("/")[0] for name in missing if (layout.history / name).exists()}):
            self.warnings.append(f"Restored {', '.join(restored)} in {layout.skills} from the memory's history.")

    def _write(self, name: str, data: bytes) -> None:
        write_atomically(self.layout.path(name), data, private=self.layout.is_private(name))

    def _note_hand_edits(self, ours: Change) -> str:
        """A deleted line is forgotten. Returns the message for the commit."""
        change, deleted, with_secrets = find_hand_edits(self.layout, ours)
        self.warnings += [
            f"{self.layout.path(name)} holds a secret. It is masked when loaded; take it out of the file."
            for name in with_secrets
        ]
        for name in change.names:
            self._edit(name, change.remove.get(name, []), change.add.get(name, []))
        if change.lines:
            touch(self.layout.state / "keywords-due")
        status.add_news(self.layout, {status.DELETED_BY_HAND: deleted})
        return change.message
