"""Commands through which memories meet: sync, and the merge driver that git calls."""

import re
from dataclasses import asdict
from pathlib import Path

import click

from memory_skills.apps.cli.output import is_interactive, json_option, print_facts, print_json, say, warn
from memory_skills.edit.arguments import NO_USER_STORE
from memory_skills.edit.sync import as_remote
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.project.opening import find_memory
from memory_skills.store.facts import FORGOTTEN
from memory_skills.store.filenames import skill_file
from memory_skills.store.git import project_git
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.team.merging import merged_files
from memory_skills.store.team.remote import remote_of
from memory_skills.text.plain import plural
from memory_skills.text.secrets import redact


@click.command()
@click.argument("url", required=False)
@click.option("--user", "only_user", is_flag=True, help="Only your user store. Its remote is named in this way alone.")
@click.option("--project", "only_project", is_flag=True, help="Only this project's memory.")
@json_option
def sync(url: str | None, only_user: bool, only_project: bool, as_json: bool) -> None:
    """Pull, merge and push the memory through a private git remote of your own. URL is remembered.

    \b
    Example:
      memskills sync git@example.com:me/memory.git
    """
    project, user, results = find_memory(Path()), user_layout(), {}
    if only_user and not user.exists():
        raise MemskillsError(NO_USER_STORE)
    wants_user = only_user or (user.exists() and not only_project and bool(remote_of(user)))
    wants_project = only_project or (
        not only_user and not project.is_user_store and bool(url or remote_of(project) or not wants_user)
    )
    if wants_project and url and not only_project:
        _check_not_the_codes_remote(project, url)
    stores = {"project": (Memory.open(create=bool(url)), url)} if wants_project else {}
    stores |= (
        {"user": (Memory.open(user.root), url if only_user else None)} if wants_user or project.is_user_store else {}
    )
    for name, (memory, named) in stores.items():
        if named and as_remote(named) != remote_of(user if name == "user" else project):
            _confirm_first_sync(memory, name, named)
        results[name] = synced = memory.sync(named)
        if not as_json:
            say(f"The {name}'s memory and {synced.url}: {plural(synced.received, 'commit')} in, {synced.sent:,} out.")
    if user.exists() and not remote_of(user) and not only_project:
        warn("Your user store was not sent. To sync it, name a remote for it: memskills sync --user URL")
    if as_json:
        print_json({name: asdict(synced) for name, synced in results.items()})


def _check_not_the_codes_remote(layout: Layout, url: str) -> None:
    def place(remote: str) -> str:
        bare = re.sub(r"^[^/]*@|(?:\.git)?/*$", "", re.sub(r"^\w+://", "", as_remote(remote)))
        return bare.replace(":", "/").casefold()

    own = [
        line.partition(" ")[2]
        for line in project_git(layout.checkout, "config", "--get-regexp", r"^remote\..*url$").splitlines()
    ]
    if place(url) in map(place, own) and as_remote(url) != remote_of(layout):
        raise MemskillsError(
            "That remote holds this project's code, and `sync` sends personal facts too. For a team, use "
            "`memskills init --share`. If you alone can read it: memskills sync --project URL"
        )


def _confirm_first_sync(memory: Memory, scope: str, url: str) -> None:
    facts = memory.facts(status="all") + memory.facts(status=FORGOTTEN) if is_interactive() else []
    # The user's store, opened by itself, holds its facts as a project does.
    if facts := [fact for fact in facts if fact.scope == "project" and not fact.is_tracked]:
        print_facts(facts, {})
        click.confirm(f"Send these, and the rest of the {scope}'s skill files, to {redact(url)}?", True, abort=True)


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
