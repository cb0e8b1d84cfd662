"""Memories of projects that have had no `init`. Hooks for all projects keep them in the user's folder."""

import shutil
from pathlib import Path

from memory_skills.store.layout import Layout, as_guest, locate, own_layout, user_layout
from memory_skills.store.settings import save_settings, saved_settings
from memory_skills.store.store import Store


def for_first_write(folder: Path) -> Layout:
    layout = locate(folder)
    return as_guest(layout) if not layout.exists and saved_settings(user_layout()).get("hosts") else layout


def move_in(folder: Path) -> Layout:
    """The project's own memory, to which its guest memory moves if it has one."""
    own, guest = own_layout(folder), locate(folder)
    if guest.exists and not guest.is_guest:
        return guest
    if guest.exists and not own.state.exists():
        own.state.parent.mkdir(parents=True, exist_ok=True)
        settings = saved_settings(guest)
        Store(guest).catch_up()  # the skill files are restored from the history
        shutil.move(guest.state, own.state)
        (own.state / "apart").unlink()
        shutil.rmtree(own.state / "skills")
        Store(own).create()
        save_settings(own, **settings)
    return own
