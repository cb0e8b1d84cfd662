"""Commands through which memories meet: sync, and the merge driver that git calls."""

from dataclasses import asdict
from pathlib import Path

import click

from memory_skills.apps.cli.output import is_interactive, json_option, print_facts, print_json, say, warn
from memory_skills.memory import Memory
from memory_skills.store.team.merging import merged_files
from memory_skills.text.plain import plural
from memory_skills.text.secrets import redact
from memory_skills.values import FORGOTTEN, skill_file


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
    plan, results = Memory.find().plan_sync(url, only_user=only_user, only_project=only_project), {}
    memories = [Memory.open(step.folder, create=step.scope == "project" and bool(url)) for step in plan.steps]
    for step, memory in zip(plan.steps, memories, strict=True):
        if step.url and step.is_new_remote:
            _confirm_first_sync(memory, step.scope, step.url)
        results[step.scope] = synced = memory.sync(step.url)
        if not as_json:
            counts = f"{plural(synced.received, 'commit')} in, {synced.sent:,} out"
            say(f"The {step.scope}'s memory and {synced.url}: {counts}.")
    if plan.leaves_user_out:
        warn("Your user store was not sent. To sync it, name a remote for it: memskills sync --user URL")
    if as_json:
        print_json({name: asdict(synced) for name, synced in results.items()})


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
