"""Commands through which memories meet: share, sync, merge-driver."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from memory_skills.apps.cli.output import (
    fact_json,
    is_interactive,
    json_option,
    open_memory,
    print_facts,
    print_json,
    say,
    warn,
)
from memory_skills.memory import Memory
from memory_skills.store.team.merging import merged_files
from memory_skills.text.plain import plural
from memory_skills.text.secrets import redact
from memory_skills.values import FORGOTTEN, Fact, skill_file

_QUESTION = "Share these? y, n, or the numbers of those to keep private"


@click.command()
@click.argument("fact_ids", metavar="ID...", nargs=-1, required=True)
@click.option("--off", is_flag=True, help="Keep it private, and take it out of the repository's files.")
@json_option
def share(fact_ids: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Send a fact to the team, or keep it from them, whatever its category.

    \b
    Example:
      memskills share k3f9a2x7
    """
    memory = open_memory()
    facts = memory.share(fact_ids, shared=not off)
    if as_json:
        print_json([fact_json(fact) for fact in facts])
        return
    say("\n".join(f"{'Private' if off else 'For the team'}, {fact.id}: {fact.text}" for fact in facts))
    if memory.has_team:
        say("`memskills consolidate` brings the repository's files up to date.", "dim")


def agrees_to_share(memory: Memory, categories: Sequence[str] = ()) -> bool:
    """A person at a terminal sees what would newly go to the repository, and may hold some or all of it back."""
    if not is_interactive() or not (facts := memory.to_share(categories)):
        return True
    say(f"{plural(len(facts), 'fact')} would go to the repository's files:", "bold")
    for number, fact in enumerate(facts, 1):
        say(f"{number:>4}  {fact.text}")
    say("All else stays private. `memskills share ID` sends a single fact.", "dim")
    private = click.prompt(_QUESTION, default="y", value_proc=lambda answer: _held_back(answer, facts))
    if private is None and categories:
        return False
    # For good, since the next `consolidate` may be an agent's, with nobody to ask.
    if private := facts if private is None else private:
        say(f"Kept {plural(len(memory.share(private, shared=False)), 'fact')} private.")
    return True


def _held_back(answer: str, facts: list[Fact]) -> list[Fact] | None:
    """None for no."""
    if (answer := answer.strip().lower()) in ("y", "yes", "n", "no"):
        return [] if answer[0] == "y" else None
    spans = [re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part) for part in re.split(r"[,\s]+", answer.strip(", "))]
    ends = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
    if len(ends) < len(spans) or not all(1 <= first <= last <= len(facts) for first, last in ends):
        raise click.BadParameter(f"Answer y, n, or numbers from 1 to {len(facts)}, such as: 2 5-7")
    return [fact for first, last in ends for fact in facts[first - 1 : last]]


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
