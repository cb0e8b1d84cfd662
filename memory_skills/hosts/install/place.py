"""Where a host's parts go: into the project's settings, or the user's own."""

from dataclasses import dataclass
from pathlib import Path

from memory_skills.hosts.install import parts
from memory_skills.hosts.install.program import program
from memory_skills.store.files import Json
from memory_skills.store.git import is_tracked
from memory_skills.store.layout import is_own_folder


@dataclass(frozen=True)
class Place:
    """A host describes its parts through this, and so need not import them on the hook's path."""

    project: Path | None  # None for the user's settings
    avoids_tracked: bool = True

    Hooks = parts.Hooks
    Entry = parts.Entry
    Shim = parts.Shim

    def file(self, in_project: str, of_user: Path) -> Path:
        """The user's own where the project's is tracked."""
        if self.project is None or not is_own_folder(self.project, (path := self.project / in_project).parent):
            return of_user
        # Asked from inside the folder, git also answers for a submodule, and for the target of a symlink.
        is_theirs = self.avoids_tracked and path.parent.is_dir() and is_tracked(path.parent, f":(icase){path.name}")
        return of_user if is_theirs else path

    def mcp_server(self, *arguments: str) -> Json:
        command, *options = program()
        return {"command": command, "args": [*options, "mcp", *arguments]}
