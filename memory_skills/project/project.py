"""What can be asked of a folder, and done to it, whether or not its project has a memory yet."""

from pathlib import Path

from memory_skills.capture.transcripts import Past, read_past
from memory_skills.edit.imports.sources import found_for
from memory_skills.project.engine_offers import describe_cost
from memory_skills.project.opening import find_memory
from memory_skills.project.setup import Setup, Uninstalled, uninstall
from memory_skills.project.sync_plan import SyncPlan, plan_sync
from memory_skills.store.layout import user_layout
from memory_skills.store.locating import locate, own_layout
from memory_skills.store.settings import read_settings


class Project:
    """From `Memory.find`. Only a `Setup` creates a memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def checkout(self) -> Path:
        """The folder at which `Memory.open` finds the memory that serves this one."""
        return find_memory(self._folder).checkout if self._folder.is_dir() else self._folder

    def past_turns(self) -> Past:
        return read_past(locate(self._folder))

    def describe_cost(self, past: Past) -> str:
        return describe_cost(past.fresh, read_settings(locate(self._folder)))

    def files_to_import(self) -> list[Path]:
        return found_for(locate(self._folder))

    def plan_sync(self, url: str | None, *, only_user: bool, only_project: bool) -> SyncPlan:
        return plan_sync(self._folder, url, only_user=only_user, only_project=only_project)

    def setup(self, *, for_user: bool) -> Setup:
        find_memory(self._folder)  # follows a rename
        return Setup(self._folder, user_layout() if for_user else own_layout(self._folder))

    def uninstall(self, *, only_project: bool, only_user: bool) -> Uninstalled:
        layouts = [find_memory(self._folder), user_layout()]
        if only_project != only_user:
            layouts = layouts[:1] if only_project else layouts[1:]
        return uninstall(layouts, user_hooks_stay=only_project)
