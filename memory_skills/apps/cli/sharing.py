"""Choosing what goes to the team: the `share` command, and the list that is shown before anything is written."""

import re
from collections.abc import Sequence

import click

from memory_skills.apps.cli.output import fact_json, is_interactive, json_option, open_memory, print_json, say
from memory_skills.memory import Memory
from memory_skills.text.plain import plural
from memory_skills.values import Fact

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
