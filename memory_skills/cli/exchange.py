"""Commands through which memories meet: sync, and the merge driver that git calls."""

from dataclasses import asdict
from pathlib import Path

import click

from memory_skills.cli.output import json_option, print_json, say
from memory_skills.edit.arguments import NO_USER_STORE
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.store.layout import locate, skill_file, user_layout
from memory_skills.store.merging import merged_files
from memory_skills.store.settings import saved_settings
from memory_skills.text.plain import plural


@click.command()
@click.argument("url", required=False)
@click.option("--user", "only_user", is_flag=True, help="Only your user store.")
@click.option("--project", "only_project", is_flag=True, help="Only this project's memory.")
@json_option
def sync(url: str | None, only_user: bool, only_project: bool, as_json: bool) -> None:
    """Pull, merge and push the memory through a git remote of your own. URL is remembered.

    \b
    Example:
      memskills sync git@example.com:me/memory.git
    """
    if only_user and only_project:
        only_user = only_project = False
    stores, results = _stores_to_sync(url, only_user, only_project), {}
    for name, memory in stores.items():
        keeps_own = name == "user" and len(stores) > 1 and saved_settings(user_layout()).get("remote")
        results[name] = synced = memory.sync(None if keeps_own else url)
        if not as_json:
            say(f"The {name}'s memory and {synced.url}: {plural(synced.received, 'commit')} in, {synced.sent:,} out.")
    if as_json:
        print_json({name: asdict(synced) for name, synced in results.items()})


def _stores_to_sync(url: str | None, only_user: bool, only_project: bool) -> dict[str, Memory]:
    project, user = locate(Path()), user_layout()
    if only_user and not user.exists:
        raise MemskillsError(NO_USER_STORE)
    stores = {}
    if not only_user and project != user and (project.exists or only_project or not user.exists):
        stores["project"] = Memory.open(create=bool(url))
    # The first remote that is named takes the user's store too. It stays there.
    if user.exists and not only_project and (saved_settings(user).get("remote") or url or not stores):
        stores["user"] = Memory.open(user.root)
    if not url and len(stores) > 1 and not saved_settings(project).get("remote"):
        del stores["project"]
    return stores


@click.command("merge-driver")
@click.argument("paths", nargs=3, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def merge_driver(paths: tuple[Path, Path, Path]) -> None:
    """What git calls to merge a shared file fact by fact. The result replaces the second file.

    \b
    Example:
      memskills merge-driver base.md ours.md theirs.md
    """
    name = skill_file("knowledge")
    paths[1].write_bytes(merged_files(*({name: path.read_bytes()} for path in paths))[name])
