"""Running git without picking up the user's repository, identity, signing or hooks."""

import os
import shutil
import subprocess
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.files import read_bytes, write_atomically
from memory_skills.store.layout import Layout

_OWN_SETTINGS = (
    "user.name=memskills",
    "user.email=memskills@localhost",
    "core.autocrlf=false",
    "core.quotePath=false",
    f"core.hooksPath={os.devnull}",
    f"core.excludesFile={os.devnull}",
    f"core.attributesFile={os.devnull}",
    # A commit may be a hook's, which has no time to pack the repository.
    "gc.auto=0",
    "maintenance.auto=false",
)
_CONFIG = b"[core]\n\trepositoryformatversion = 0\n\tbare = false\n"


def has_git() -> bool:
    return shutil.which("git") is not None


def _run(folder: Path, arguments: list[str], data: bytes = b"", **variables: str) -> subprocess.CompletedProcess[bytes]:
    # An inherited GIT_DIR or GIT_INDEX_FILE would aim the command at the user's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | variables
    return subprocess.run(
        ["git", *arguments], cwd=folder, env=environment, input=data, capture_output=True, umask=0o077, check=False
    )


def private_git(folder: Path, *arguments: str, message: str = "") -> str:
    return private_git_bytes(folder, *arguments, data=message.encode()).decode("utf-8", "replace")


def private_git_bytes(folder: Path, *arguments: str, data: bytes = b"") -> bytes:
    """Run git in a repository of our own."""
    if not has_git():
        raise MemskillsError("The memory's history needs git. Install git and put it on PATH.")
    # A config may name commands, or pin the working tree to a path that the project has moved from.
    if (folder / ".git").is_dir() and read_bytes(folder / ".git" / "config") != _CONFIG:
        write_atomically(folder / ".git" / "config", _CONFIG)
    settings = [part for setting in _OWN_SETTINGS for part in ("-c", setting)]
    result = _run(
        folder,
        [*settings, "--git-dir=.git", *arguments],
        data,
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
    )
    if result.returncode:
        cause = (result.stderr or result.stdout).decode("utf-8", "replace").strip()
        raise MemskillsError(f"git {arguments[0]} failed in {folder}: {cause}")
    return result.stdout


def project_git(folder: Path, *arguments: str) -> str:
    """Ask the user's repository something, without changing it. Empty where there is no answer."""
    if not has_git():
        return ""
    result = _run(folder, ["-c", "core.fsmonitor=false", *arguments], GIT_OPTIONAL_LOCKS="0")
    return result.stdout.decode("utf-8", "replace") if result.returncode == 0 else ""


def is_tracked(folder: Path, *patterns: str) -> bool:
    return bool(project_git(folder, "ls-files", "--", *patterns))


def exclude(layout: Layout, names: list[str]) -> None:
    """Keep these paths, relative to the project, out of its `git status` without touching a tracked file."""
    if layout.git_dir is None:
        return
    top = next((folder for folder in (layout.checkout, *layout.checkout.parents) if (folder / ".git").exists()), None)
    # Through a symlinked folder, git sees the files under their real path.
    paths = [(layout.checkout / name).parent.resolve() / Path(name).name for name in names]
    patterns = [f"/{path.relative_to(top).as_posix()}".encode() for path in paths if top and path.is_relative_to(top)]
    file = layout.git_dir / "info" / "exclude"
    content = read_bytes(file)
    if missing := [pattern for pattern in patterns if pattern not in content.splitlines()]:
        gap = b"\n" if content and not content.endswith(b"\n") else b""
        write_atomically(file, content + gap + b"\n".join(missing) + b"\n", private=False)
