"""The private git repository, whose working tree is a copy of the skill files as last committed."""

from typing import NamedTuple

from memory_skills.errors import MemskillsError
from memory_skills.store.files import decode, read_bytes, signature, write_atomically, write_json
from memory_skills.store.git import has_git, private_git
from memory_skills.store.layout import Layout, markdown_files
from memory_skills.text.secrets import redact

KEYWORDS_ONLY = "Refresh the keywords"


class Commit(NamedTuple):
    id: str
    time: str
    subject: str
    body: str
    patch: str = ""


class History:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._folder = layout.history

    def commit(self, message: str) -> None:
        """Commit the files as they stand. The caller holds the write lock."""
        signatures = self._copy_in()
        if has_git():
            self._prepare()
            if self._git("add", "--all", "--verbose") or self._git("status", "--porcelain"):
                private_git(self._folder, "commit", "--quiet", "--file=-", message=redact(message))
        write_json(self._layout.state / "committed.json", signatures, durable=False)

    def log(self, limit: int | None = None, *, patch: bool = False) -> list[Commit]:
        options = [f"--max-count={-1 if limit is None else limit}", "--format=%x00%h%x00%aI%x00%s%x00%b%x00"]
        options += ["--patch", "--unified=0"] if patch else []
        fields = [field.strip() for field in self._git("log", *options).split("\0")[1:]]
        return [Commit(*fields[start : start + 5]) for start in range(0, len(fields), 5)]

    def undo(self) -> Commit:
        """Put the files back as they were before the last change, in a new commit."""
        changes = [commit for commit in self.log(100) if commit.subject != KEYWORDS_ONLY]
        if len(changes) < 2:
            raise MemskillsError("Nothing to undo: the memory has not changed since it was created.")
        before = {name: read_bytes(self._folder / name) for name in markdown_files(self._folder)}
        self._prepare()
        self._git("read-tree", "-u", "--reset", f"{changes[0].id}^")
        after = {name: read_bytes(self._folder / name) for name in markdown_files(self._folder)}
        for name, data in after.items():
            if data != before.get(name):
                write_atomically(self._layout.path(name), data)
        for name in before.keys() - after.keys():
            self._layout.path(name).unlink(missing_ok=True)
        self.commit(f'Undo "{changes[0].subject}"')
        return changes[0]

    def _git(self, *arguments: str) -> str:
        return private_git(self._folder, *arguments)

    def _prepare(self) -> None:
        repository = self._folder / ".git"
        # Only the holder of the write lock changes this repository, so a git lock is a killed process's.
        for stale in [*repository.glob("*.lock"), *repository.glob("refs/heads/*.lock")]:
            stale.unlink(missing_ok=True)
        if not (repository / "info" / "exclude").is_file():
            self._git("--work-tree=.", "init", "--quiet", "--template=", "--initial-branch=main")
            # git notes the working tree's absolute path, which would break when the project moves.
            write_atomically(repository / "config", b"[core]\n\trepositoryformatversion = 0\n\tbare = false\n")
            write_atomically(repository / "info" / "exclude", b".*.tmp\n")

    def _copy_in(self) -> dict[str, str]:
        signatures = {name: signature(self._layout.path(name)) for name in self._layout.skill_files()}
        for name in set(markdown_files(self._folder)) - signatures.keys():
            (self._folder / name).unlink()
        for name in signatures:
            data, committed = read_bytes(self._layout.path(name)), read_bytes(self._folder / name)
            if data != committed:
                write_atomically(self._folder / name, _without_secrets(data, committed), durable=False)
        return signatures


def _without_secrets(data: bytes, committed: bytes) -> bytes:
    known = set(decode(committed).splitlines())
    fresh = "\n".join(line for line in decode(data).splitlines() if line not in known)
    return data if redact(fresh) == fresh else redact(decode(data)).encode()
