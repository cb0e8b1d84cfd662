"""`memskills review`: what an agent proposed, and corrections that are unclear or contested."""

import click

from memory_skills.cli.output import fact_json, is_interactive, json_option, open_memory, plural, print_json, say, warn
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.store.facts import UNCONFIRMED, Fact


@click.command()
@click.option("--approve", "approved_ids", multiple=True, metavar="ID", help="Approve this one. May be repeated.")
@click.option("--approve-all", is_flag=True, help="Approve all that are pending.")
@json_option
def review(approved_ids: tuple[str, ...], approve_all: bool, as_json: bool) -> None:
    """Approve, edit or reject what an agent proposed. Without a terminal, list it.

    \b
    Example:
      memskills review
    """
    memory = open_memory()
    facts = memory.facts(status=UNCONFIRMED)[::-1]
    if unknown := set(approved_ids) - {fact.id for fact in facts}:
        raise MemskillsError(
            f"Nothing is pending under {', '.join(sorted(unknown))}. `memskills review` shows the ids."
        )
    approves = bool(approved_ids or approve_all)
    if approves:
        facts = memory.approve([fact for fact in facts if approve_all or fact.id in approved_ids])
    if as_json:
        print_json([fact_json(fact) for fact in facts])
    elif not facts:
        say("Nothing is pending.")
    elif approves:
        say("\n".join(f"Approved {fact.id}: {fact.text}" for fact in facts))
    elif is_interactive():
        _walk(memory, facts)
    else:
        for fact in facts:
            _show(memory, fact)
        say("\nThe user decides, by running `memskills review` at a terminal.")


def _walk(memory: Memory, facts: list[Fact]) -> None:
    place = 0
    while place < len(facts):
        _show(memory, facts[place])
        question = f"({place + 1}/{len(facts)}) Keep it? [y]es, [n]o, [e]dit, [s]kip, [a]ll the rest, [q]uit"
        answer = click.prompt(question, type=click.Choice(list("ynesaq"), case_sensitive=False), show_choices=False)
        try:
            _carry_out(memory, answer, facts[place:])
        except MemskillsError as error:
            warn(str(error))
            continue
        place = len(facts) if answer in "aq" else place + 1


def _carry_out(memory: Memory, answer: str, remaining: list[Fact]) -> None:
    fact = remaining[0]
    if answer == "y":
        memory.approve([fact])
    elif answer == "n":
        memory.forget(fact.id)
    elif answer == "e":
        memory.approve([fact], wording=click.prompt("Your wording", default=fact.text, show_default=False))
    elif answer == "a":
        for later in remaining[1:]:
            _show(memory, later)
        say(f"\nApproved {plural(len(memory.approve(remaining)), 'fact')}.")


def _show(memory: Memory, fact: Fact) -> None:
    _, sources, chain = memory.why(fact.id)
    say(f"\n{fact.id}  {fact.text}", "bold")
    is_agents = fact.origin == "agent"
    for source in sources[:1]:
        where = f"in session {source.session}" if source.session else f"with `memskills add{' --agent' * is_agents}`"
        who = "the agent" if is_agents else "you"
        say(f"  From {who} on {source.time[:10]}, {where}: “{source.quote}”", "dim")
    for old in chain:
        if old.id in fact.replaces:
            say(f"  It would replace: {old.text}", "yellow")
