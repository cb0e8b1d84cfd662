"""The memories of an app's users: a folder for each under one root, apart from any project and from each other."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from memory_skills.consolidate import WAIT_FOR_WORKER_SECONDS
from memory_skills.errors import MemskillsError, NoMemoryError
from memory_skills.project.moving import undisturbed
from memory_skills.store.files import MISSING, make_private_folder, read_bytes, read_json, remove_tree, write_atomically
from memory_skills.store.layout import ERASED, OF_APP_USER, Layout, layout_at
from memory_skills.store.store import Store

UserId = str | int | UUID

_OWNER = "user.json"
_ERASED = ".erased-"


def user_id_of(user_id: object) -> str:
    """None or an empty id is a caller's slip, which would put several people into one memory."""
    if isinstance(user_id, bool) or not isinstance(user_id, UserId) or not str(user_id).strip():
        raise MemskillsError(f"The user id is {user_id!r}. Give text that is not empty, a whole number or a UUID.")
    return str(user_id)


def layout_for(root: Path, user_id: str) -> Layout:
    """The digest tells users apart on any file system. The words before it are only for a person who looks."""
    words = "-".join(re.findall("[a-z0-9]+", user_id[:100].lower()))[:24].strip("-") or "user"
    digest = hashlib.sha256(user_id.encode("utf-8", "surrogatepass")).hexdigest()[:32]
    folder = root.expanduser().resolve() / f"{words}-{digest}"
    return layout_at(folder, folder, None, folder / OF_APP_USER)


class AppUser:
    """Makes the user's memory on first use, and then holds to that one."""

    def __init__(self, user_id: str) -> None:
        self._user_id, self._memory_id = user_id, b""

    def check_in(self, store: Store) -> None:
        if not self._memory_id:
            _create(store, self._user_id)
        layout = store.reread()
        layout.check_format()
        # After an erasure another request may have begun a new one, which must not get an old chat's turns.
        found = read_bytes(layout.state / "id")
        if found != (self._memory_id or found):
            raise NoMemoryError(ERASED)
        self._memory_id = found


def _create(store: Store, user_id: str) -> None:
    layout = store.layout
    if not layout.exists():
        try:
            make_private_folder(layout.root)
        except OSError as error:
            raise MemskillsError(
                f"Cannot keep memories in {layout.root.parent} ({error.strerror}). Give a folder that can be written."
            ) from None
        write_atomically(layout.root / ".gitignore", b"*\n")  # the root may be in the app's own repository
        write_atomically(layout.state / _OWNER, json.dumps({"id": user_id}).encode())
        store.create()


def list_users(root: Path) -> list[str]:
    states = (path.parent for path in root.expanduser().glob(f"[!.]*/{OF_APP_USER}/format"))
    return sorted(owner["id"] for state in states if (owner := read_json(state / _OWNER)))


def erase(root: Path, user_id: str) -> bool:
    """It waits for whoever is writing. One who comes after finds no memory, and so writes nothing back."""
    layout = layout_for(root, user_id)
    existed = layout.exists()
    with suppress(*MISSING), undisturbed(layout, WAIT_FOR_WORKER_SECONDS):
        (layout.state / "format").unlink()
    with suppress(*MISSING):
        layout.root.rename(layout.root.with_name(_ERASED + os.urandom(8).hex()))
    for folder in layout.root.parent.glob(f"{_ERASED}*"):  # also what a killed process has left
        remove_tree(folder)
    return existed
