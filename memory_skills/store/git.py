"""Running git without picking up the user's identity, signing or hooks, and keeping our files out of their commits."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.files import make_private_folder, read_bytes, write_atomically
from memory_skills.store.layout import Layout, is_own_folder

OLDEST_GIT = (2, 25)
SHA256 = "sha256"  # a repository of ours in a folder of this name has such ids, and any other has SHA-1
_NOTHING = "/dev/null"  # on Windows too, where git knows this name and refuses NUL
# No hooks, and no packing: a commit may be a hook's, which has no time for that.
_QUIET_SETTINGS = (f"core.hooksPath={_NOTHING}", "gc.auto=0", "maintenance.auto=false", "core.longpaths=true")
_OWN_SETTINGS = (
    *_QUIET_SETTINGS,
    "user.name=memskills",
    "user.email=memskills@localhost",
    "core.autocrlf=false",
    "core.quotePath=false",
    f"core.excludesFile={_NOTHING}",
    f"core.attributesFile={_NOTHING}",
)
_CONFIG = b"[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
_SHA256_CONFIG = b"[core]\n\trepositoryformatversion = 1\n\tbare = false\n[extensions]\n\tobjectformat = sha256\n"

_OPENING, _CLOSING = b"# memskills: personal files\n", b"# end of memskills\n"
_ITSELF = b"/.gitignore"  # listed unless the file has lines of the user's
_BLOCK = rb"(?ms)^# memskills: personal files\r?\n(.*?)^# end of memskills\r?\n"


def has_git() -> bool:
    return shutil.which("git") is not None


def checked_version() -> tuple[int, ...]:
    """Raises if git is missing or too old."""
    if not (program := shutil.which("git")):
        raise MemskillsError("The memory's history needs git. Install git and put it on PATH.")
    if (version := _version_of(program)) < OLDEST_GIT:
        _version_of.cache_clear()  # a process that runs on must notice the upgrade
        needed, found = (".".join(map(str, each)) for each in (OLDEST_GIT, version))
        raise MemskillsError(
            f"The memory's history needs git {needed} or newer, and {program} is {found}. "
            "Upgrade git; facts are still saved until then."
        )
    return version


@cache
def _version_of(program: str) -> tuple[int, ...]:
    """One that does not say is tried as it is."""
    said = subprocess.run([program, "version"], stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout
    return tuple(map(int, found[0].split(b"."))) if (found := re.search(rb"\d+(?:\.\d+)+", said)) else OLDEST_GIT


def make_repository(folder: Path) -> None:
    """Not by `git init`, whose kinds of ids and references depend on git's version."""
    for name in ("objects", "refs"):
        make_private_folder(folder / ".git" / name)
    if not (folder / ".git" / "HEAD").exists():
        write_atomically(folder / ".git" / "HEAD", b"ref: refs/heads/main\n")
    _reset_config(folder)


def _reset_config(folder: Path) -> None:
    """A config may name commands, or pin the working tree to a path that the project has moved from."""
    config = _SHA256_CONFIG if folder.name == SHA256 else _CONFIG
    if (folder / ".git").is_dir() and read_bytes(folder / ".git" / "config") != config:
        write_atomically(folder / ".git" / "config", config)


def _run(folder: Path, arguments: list[str], data: bytes = b"", **variables: str) -> subprocess.CompletedProcess[bytes]:
    # An inherited GIT_DIR or GIT_INDEX_FILE would aim the command at the user's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | variables
    return subprocess.run(
        ["git", *arguments], cwd=folder, env=environment, input=data, capture_output=True, umask=0o077, check=False
    )


def _options(settings: tuple[str, ...]) -> list[str]:
    return [*(part for setting in settings for part in ("-c", setting)), "--git-dir=.git"]


def private_git(folder: Path, *arguments: str, message: str = "") -> str:
    return private_git_bytes(folder, *arguments, data=message.encode()).decode("utf-8", "replace")


def private_git_bytes(folder: Path, *arguments: str, data: bytes = b"") -> bytes:
    """Run git in a repository of our own."""
    variables = {"GIT_CONFIG_GLOBAL": _NOTHING, "GIT_CONFIG_NOSYSTEM": "1"}
    if checked_version() < (2, 32):  # which does not know the first of these
        variables |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(folder / ".git"))
    _reset_config(folder)
    result = _run(folder, [*_options(_OWN_SETTINGS), *arguments], data, **variables)
    if result.returncode:
        cause = (result.stderr or result.stdout).decode("utf-8", "replace").strip()
        raise MemskillsError(f"git {arguments[0]} failed in {folder}: {cause}")
    return result.stdout


def project_git(folder: Path, *arguments: str) -> str:
    """Run git in the user's repository. Empty where there is no answer."""
    if not has_git():
        return ""
    result = _run(
        folder, ["-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *arguments], GIT_OPTIONAL_LOCKS="0"
    )
    return result.stdout.decode("utf-8", "replace") if result.returncode == 0 else ""


def remote_git(folder: Path, *arguments: str) -> str:
    """Fetch or push from a repository of our own, with the user's credentials but none of their hooks."""
    wanted = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL", "GIT_CONFIG", "GIT_PROXY")
    variables = {name: value for name, value in os.environ.items() if name.startswith(wanted)}
    variables |= {} if sys.stdin.isatty() else {"GIT_TERMINAL_PROMPT": "0"}
    result = _run(folder, [*_options(_QUIET_SETTINGS), *arguments], b"", LC_ALL="C", **variables)
    if result.returncode:
        raise MemskillsError(result.stderr.decode("utf-8", "replace").strip())
    return result.stdout.decode("utf-8", "replace")


def united(base: str, ours: str, theirs: str) -> str:
    """A three-way merge of lines that keeps both sides of a conflict."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (("base", base), ("ours", ours), ("theirs", theirs)):
            Path(folder, name).write_bytes(text.encode("utf-8", "surrogateescape"))
        result = _run(Path(folder), ["merge-file", "--union", "--stdout", "ours", "base", "theirs"])
    return ours if result.returncode else result.stdout.decode("utf-8", "surrogateescape")


def is_tracked(folder: Path, *patterns: str) -> bool:
    return bool(project_git(folder, "ls-files", "--", *patterns))


def pattern_of(layout: Layout, name: str) -> str:
    """Empty for a path outside the repository."""
    top = next((folder for folder in (layout.checkout, *layout.checkout.parents) if (folder / ".git").exists()), None)
    # Through a symlinked folder, git sees the files under their real path.
    path = (layout.checkout / name).parent.resolve() / Path(name).name
    return f"/{path.relative_to(top).as_posix()}" if top and path.is_relative_to(top) else ""


def set_lines(layout: Layout, name: str, lines: list[str], *, present: bool) -> None:
    """In one of the files of .git/info, which git does not track."""
    if layout.git_dir is None:
        return
    file, wanted = layout.git_dir / "info" / name, [line.encode() for line in lines if line]
    before = read_bytes(file).splitlines()
    after = (
        before + [line for line in wanted if line not in before] if present else [x for x in before if x not in wanted]
    )
    if after != before:
        write_atomically(file, b"".join(line + b"\n" for line in after), private=False)


def exclude(layout: Layout, names: list[str], *, present: bool = True) -> None:
    """These paths are relative to the project. No tracked file is touched."""
    set_lines(layout, "exclude", [pattern_of(layout, name) for name in names], present=present)
    paths = [layout.checkout / name for name in names]
    # The project's own .gitignore is for its user to write, and to commit.
    for folder in {path.parent for path in paths} - {layout.checkout}:
        if is_own_folder(layout.checkout, folder):
            lines = {f"/{path.name}".encode() for path in paths if path.parent == folder}
            _list_in(folder / ".gitignore", lines, present=present and not (layout.checkout / ".git").exists())


def _list_in(file: Path, lines: set[bytes], *, present: bool) -> None:
    if file.is_symlink() or file.is_dir():
        return
    block = re.search(_BLOCK, text := read_bytes(file))
    before = set(block[1].split() if block else []) - {_ITSELF}
    after = before | lines if present else before - lines
    if after == before or (text and is_tracked(file.parent, file.name)):
        return
    users = re.sub(_BLOCK, b"", text)
    ours = b"".join(line + b"\n" for line in sorted(after if users else {*after, _ITSELF}))
    if text := (_OPENING + ours + _CLOSING if after else b"") + users:
        write_atomically(file, text, private=False)
    else:
        file.unlink()
