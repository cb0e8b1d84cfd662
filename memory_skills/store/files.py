"""Reading and writing files so that a crash or a concurrent reader never sees half of one."""

import codecs
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.lean import Any

Json = dict[str, Any]

MISSING = (FileNotFoundError, NotADirectoryError)
_PAUSES = (0.001, 0.005, 0.02, 0.05, 0.1, 0.3, 0.5) if sys.platform == "win32" else ()  # in seconds


def decode(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a mark. A byte that is neither is Windows-1252."""
    return data.decode(json.detect_encoding(data), "cp1252")


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("cp1252", _as_windows_1252)


def read_bytes(path: Path) -> bytes:
    """The file's content; a missing file is empty."""
    try:
        return path.read_bytes()
    except MISSING:
        return b""


def signature(path: Path | str) -> str:
    """Changes whenever the file does; empty for a missing file."""
    try:
        stat = os.stat(path)
    except MISSING:
        return ""
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ino}:{stat.st_ctime_ns}"


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def make_private_folder(path: Path) -> None:
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def touch(path: Path) -> None:
    path.touch(mode=0o600)


def write_atomically(path: Path, data: bytes, *, durable: bool = True, private: bool = True) -> None:
    """A new file is for its owner alone, unless it is not `private`. An existing one keeps its mode."""
    if private:
        make_private_folder(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "wb", opener=_owner_only if private else None) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        move_into_place(draft, path)
    except OSError as error:
        error.filename = str(path)  # a full disk names no file, and the draft means nothing to the user
        with suppress(OSError):
            draft.unlink()
        raise
    if durable:
        _sync_folder(path.parent)


def move_into_place(source: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either open, which is seldom for long."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def remove_tree(path: Path, *, ignore_errors: bool = False) -> None:
    """A folder with all in it, or a file. Of a link only the link goes, and what is missing is no error."""
    import shutil  # too slow to import for a hook

    def once_more(step: Callable[..., object], name: str, failure: Any) -> None:
        try:
            if step not in (os.unlink, os.rmdir) or os.path.islink(name):
                raise failure[1]
            os.chmod(name, 0o700)  # Windows removes nothing that is read-only, as git's objects are
            step(name)
        except MISSING:
            pass
        except OSError:
            if not ignore_errors:
                raise

    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, onerror=once_more)
    else:
        with suppress(OSError if ignore_errors else FileNotFoundError):
            path.unlink()


def _sync_folder(folder: Path) -> None:
    """After a power cut, a rename must not be missing where a later one is there. Not every system can do it."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def read_json(path: Path) -> Json:
    """A state file of ours. A missing or damaged one is empty."""
    try:
        value = json.loads(path.read_bytes())
    except (*MISSING, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def write_json(path: Path, value: Json, *, durable: bool = True) -> None:
    write_atomically(path, json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"), durable=durable)


def write_rows(path: Path, rows: Iterable[Json]) -> None:
    write_atomically(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode())


def append_rows(path: Path, rows: Iterable[Json]) -> None:
    """Append JSON Lines in one write, and wait until they are on disk."""
    data = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode("utf-8", "replace")
    if not data:
        return
    with open(path, "a+b", opener=_owner_only) as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            # A crash may have torn the last line; ours must not be glued to it.
            data = data if file.read(1) == b"\n" else b"\n" + data
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def read_rows(path: Path, offset: int = 0) -> Iterator[tuple[Json, int]]:
    """Each whole JSON line from `offset` on, with the offset after it. A torn line is an empty row."""
    try:
        file = path.open("rb")
    except MISSING:
        return
    with file:
        file.seek(offset)
        for line in file:
            if not line.endswith(b"\n"):
                return
            offset += len(line)
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = {}
            yield (row if isinstance(row, dict) else {}), offset
