"""The steps of `init` and `uninstall`. Each returns a line for every change that it made."""

import compileall
from pathlib import Path

from memory_skills.edit.update import gather_personal_facts
from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install import agents
from memory_skills.hosts.install.parts import merge_command
from memory_skills.hosts.install.skill_links import remove_pointer
from memory_skills.store.files import touch
from memory_skills.store.layout import Layout
from memory_skills.store.locating import locate
from memory_skills.store.settings import save_settings, saved_settings
from memory_skills.store.state import UNINSTALLED
from memory_skills.store.store import Store
from memory_skills.store.team.publishing import is_tracked_by_repository, set_merge_driver, start_sharing
from memory_skills.text.plain import plural


def found_hosts(layout: Layout) -> list[str]:
    known = saved_settings(layout).get("hosts", [])
    return [name for name in HOSTS if name in known or agents.is_present(host_named(name), layout)]


def set_up_hosts(layout: Layout, names: list[str], mcp: bool) -> list[str]:
    save_settings(layout, hosts=sorted({*names, *saved_settings(layout).get("hosts", [])}))
    (layout.state / UNINSTALLED).unlink(missing_ok=True)
    # Where Python is told to write no bytecode, every hook would compile the package anew.
    compileall.compile_dir(Path(__file__).parent.parent, quiet=2)
    return [change for name in names for change in agents.install(name, layout.reread(), mcp=mcp)]


def share(layout: Layout, folders: list[str]) -> list[str]:
    is_new = not set(folders) <= set(layout.reread().shared)
    written = start_sharing(Store(layout), folders) if is_new else []
    if layout.reread().shared or is_tracked_by_repository(layout):
        set_merge_driver(layout, merge_command())
    advice = (
        f"The repository may now track {', '.join(folders)} in .agents/skills, and `memskills consolidate` adds facts "
        f"about the project. Your own files, with their prose, are in {layout.state / 'skills'}."
    )
    return [advice, *(f"  {line}" for line in written)] if is_new else []


def fill_user_store(folder: Path) -> list[str]:
    """With what the project in this folder already knows about the person."""
    project = locate(folder)
    moved = gather_personal_facts(Store(project)) if project.exists() and not project.is_user_store else []
    heading = f"Moved {plural(len(moved), 'fact')} about you there from this project. `memskills undo` takes them back."
    return [heading, *(f"  {text}" for text in moved)] if moved else []


def take_out(layouts: list[Layout], *, user_hooks_stay: bool) -> list[str]:
    changes = [change for layout in layouts for change in agents.uninstall(layout) + remove_pointer(layout.checkout)]
    for layout in (layout for layout in layouts if layout.exists()):
        save_settings(layout, hosts=[])
        if layout.git_dir:
            set_merge_driver(layout, "")
        if user_hooks_stay or agents.is_served(layout):
            touch(layout.state / UNINSTALLED)
    return changes
