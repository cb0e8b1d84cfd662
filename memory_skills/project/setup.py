"""The steps of `init` and `uninstall`. Each returns a line for every change that it made."""

import compileall
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from memory_skills.edit.update import gather_personal_facts
from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install import agents, skill_links
from memory_skills.hosts.install.parts import merge_command
from memory_skills.project.drop_in import rename_drop_in
from memory_skills.project.engine_offers import Offer, describe_engine, offered_engines
from memory_skills.project.opening import init_project
from memory_skills.store.files import touch, write_atomically
from memory_skills.store.layout import Layout, home, user_layout
from memory_skills.store.locating import locate
from memory_skills.store.settings import read_settings, save_settings, saved_settings
from memory_skills.store.state import UNINSTALLED
from memory_skills.store.store import Store
from memory_skills.store.team.publishing import is_tracked_by_repository, set_merge_driver, start_sharing
from memory_skills.text.plain import plural


class Setup:
    """`init` for one store, a project's or the user's, in steps between which a person can be asked."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self._folder, self._layout = folder, layout
        self.is_first = not layout.exists()
        self.warnings: list[str] = []

    def checked_hosts(self, named: Collection[str], *, mcp: bool) -> list[str]:
        """Those named, or else those found. Stops at a broken settings file, before anything is written."""
        names = [name for name in HOSTS if name in named] or self._found_hosts()
        for name in names:
            agents.check(host_named(name), self._layout, mcp=mcp)
        return names

    def create(self, former: Path | None = None) -> list[str]:
        is_users = self._layout.is_user_store
        store = Store(self._layout) if is_users else init_project(self._folder, former)
        store.create()
        self.warnings += store.warnings
        renamed = rename_drop_in(store)
        if former:
            return [f"Attached the memory of {former}", *renamed]
        if not self.is_first:
            return renamed
        filled = _fill_user_store(self._folder) if is_users else []
        return [f"Created the memory in {store.layout.skills}", *filled, *renamed]

    def engine_offers(self) -> list[Offer]:
        """None once the user has chosen."""
        saved = saved_settings(user_layout()) | saved_settings(self._layout)
        return [] if "model" in saved or os.environ.get("MEMSKILLS_MODEL") else offered_engines()

    def choose_engine(self, model: str) -> list[str]:
        is_changed = save_settings(self._layout, model=model, api_base=os.environ.get("MEMSKILLS_API_BASE", ""))
        return [f"Chose the engine {model}"] if is_changed else []

    def describe_engine(self) -> str:
        return describe_engine(read_settings(self._layout))

    @property
    def has_repository(self) -> bool:
        return bool(self._layout.git_dir)

    def not_yet_shared(self, folders: list[str]) -> list[str]:
        shared = self._layout.reread().shared
        return [folder for folder in folders if folder not in shared]

    def share(self, folders: list[str]) -> list[str]:
        layout, store, is_new = self._layout, Store(self._layout), bool(self.not_yet_shared(folders))
        written = start_sharing(store, folders) if is_new else []
        if layout.reread().shared or is_tracked_by_repository(layout):
            set_merge_driver(layout, merge_command())
        advice = (
            f"The repository may now track {', '.join(folders)} in .agents/skills, and `memskills consolidate` adds "
            f"facts about the project. Your own files, with their prose, are in {layout.state / 'skills'}."
        )
        return [advice, *(f"  {line}" for line in written), *store.warnings] if is_new else []

    def install(self, hosts: list[str], *, mcp: bool) -> list[str]:
        layout = self._layout
        save_settings(layout, hosts=sorted({*hosts, *saved_settings(layout).get("hosts", [])}))
        (layout.state / UNINSTALLED).unlink(missing_ok=True)
        # Where Python is told to write no bytecode, every hook would compile the package anew.
        compileall.compile_dir(Path(__file__).parent.parent, quiet=2)
        return [change for name in hosts for change in agents.install(name, layout.reread(), mcp=mcp)]

    def offer_user_store(self) -> "Setup | None":
        """It is offered once, whatever the answer."""
        marker = home() / "offered-user-store"
        if user_layout().exists() or marker.exists():
            return None
        write_atomically(marker, b"")
        return Setup(self._folder, user_layout())

    def has_pointer(self) -> bool:
        return skill_links.has_pointer(self._layout)

    def add_pointer(self) -> list[str]:
        return skill_links.add_pointer(self._layout)

    def _found_hosts(self) -> list[str]:
        known = saved_settings(self._layout).get("hosts", [])
        return [name for name in HOSTS if name in known or agents.is_present(host_named(name), self._layout)]


def _fill_user_store(folder: Path) -> list[str]:
    """With what the project in this folder already knows about the person."""
    project = locate(folder)
    moved = gather_personal_facts(Store(project)) if project.exists() and not project.is_user_store else []
    heading = f"Moved {plural(len(moved), 'fact')} about you there from this project. `memskills undo` takes them back."
    return [heading, *(f"  {text}" for text in moved)] if moved else []


@dataclass(frozen=True)
class Uninstalled:
    changes: list[str]
    kept: list[tuple[Path, Path]]  # of each memory, its skills and its private state


def uninstall(layouts: list[Layout], *, user_hooks_stay: bool) -> Uninstalled:
    changes = []
    for layout in layouts:
        changes += agents.uninstall(layout) + skill_links.remove_pointer(layout.checkout)
    existing = [layout for layout in layouts if layout.exists()]
    for layout in existing:
        save_settings(layout, hosts=[])
        if layout.git_dir:
            set_merge_driver(layout, "")
        if user_hooks_stay or agents.is_served(layout):
            touch(layout.state / UNINSTALLED)
    return Uninstalled(changes, [(layout.skills, layout.state) for layout in existing])
