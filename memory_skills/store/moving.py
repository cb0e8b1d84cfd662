"""Moving a memory's private state: whole in one place or the other, whenever the process is killed."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.files import make_private_folder, read_bytes, write_atomically, write_json
from memory_skills.store.layout import LEARN_LOCK, MOVED_FROM, Layout
from memory_skills.store.lock import locked
from memory_skills.store.renames import DRAFT
from memory_skills.store.settings import saved_settings

_LOCKS = ("worker.lock", LEARN_LOCK, "write.lock", "journal.lock", "segments.lock")


@contextmanager
def undisturbed(layout: Layout, timeout: float) -> Iterator[None]:
    """Every lock that anyone writes under, in the order in which they take them."""
    with ExitStack() as stack:
        for name in _LOCKS:
            stack.enter_context(locked(layout.state / name, timeout))
        yield


def move_state(source: Layout, target: Path, timeout: float) -> None:
    """By a copy, since the two may be on different disks. Its rename is the moment of the move."""
    source.check_format()
    if (target / "history").exists():
        raise MemskillsError(f"The memory in {source.state} cannot move to {target}, where there is another.")
    draft = target.with_name(target.name + DRAFT)
    with undisturbed(source, timeout):
        make_private_folder(target.parent)
        for leftover in (draft, target):
            _remove(leftover)
        shutil.copytree(source.state, draft, ignore=shutil.ignore_patterns("*.lock", "index-*"), copy_function=_copy)
        draft.chmod(0o700)
        write_json(draft / "settings.json", saved_settings(source))
        write_atomically(draft / MOVED_FROM, os.fsencode(source.state))
        draft.replace(target)
        (source.state / "format").unlink()
    remove_state(source.state)


def _copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
        if sys.platform != "win32":
            with open(target, "rb") as file:
                os.fsync(file.fileno())


def remove_what_was_moved(layout: Layout) -> None:
    """After a kill. The id keeps this from ever removing anything else."""
    source, ours = Path(os.fsdecode(read_bytes(layout.state / MOVED_FROM))), read_bytes(layout.state / "id")
    if not source.is_absolute() or source.resolve() == layout.state.resolve():
        return
    if ours and read_bytes(source / "id") == ours:
        remove_state(source)
    elif source.name == ".memskills":
        with suppress(OSError):
            source.rmdir()


def remove_state(state: Path) -> None:
    last = [state / ".gitignore", state / "id"]
    for path in [state / "format", *set(state.iterdir()) - set(last), *last, state]:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    if sys.platform == "win32":  # which does not remove git's read-only objects
        for file in path.rglob("*"):
            file.chmod(0o700)
    shutil.rmtree(path)
