"""`memskills review`: what an agent proposed, and corrections that are unclear or contested."""

import click

from memory_skills.apps.cli.output import fact_json, is_interactive, json_option, open_memory, print_json, say, warn
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.text.plain import plural
from memory_skills.values import Explanation, Fact, Question


@click.command()
@click.option("--approve", "approved_ids", multiple=True, metavar="ID", help="Approve this one. May be repeated.")
@click.option("--approve-all", is_flag=True, help="Approve all that are pending.")
@click.option("--reject", "rejected_ids", multiple=True, metavar="ID", help="Reject this one. May be repeated.")
@json_option
def review(approved_ids: tuple[str, ...], approve_all: bool, rejected_ids: tuple[str, ...], as_json: bool) -> None:
    """Approve, edit or reject what an agent proposed. Without a terminal, list it.

    \b
    Example:
      memskills review
    """
    if rejected_ids and (approved_ids or approve_all):
        raise click.UsageError("Approve and reject in separate calls.")
    memory = open_memory()
    pending = memory.pending()
    facts, chosen = [entry.fact for entry in pending], {*approved_ids, *rejected_ids}
    if unknown := chosen - {fact.id for fact in facts}:
        raise MemskillsError(
            f"Nothing is pending under {', '.join(sorted(unknown))}. `memskills review` shows the ids."
        )
    verb, decide = ("Rejected", memory.reject) if rejected_ids else ("Approved", memory.approve)
    if chosen or approve_all:
        for entry in (each for each in pending if not rejected_ids and (approve_all or each.fact.id in chosen)):
            for old in entry.would_replace:
                warn(f"{entry.fact.id} would replace: {old.text}")
        facts = decide([fact for fact in facts if approve_all or fact.id in chosen])
    if as_json:
        print_json([fact_json(fact) for fact in facts])
    elif not facts:
        say("Nothing is pending.")
    elif chosen or approve_all:
        say("\n".join(f"{verb} {fact.id}: {fact.text}" for fact in facts))
    elif is_interactive():
        _walk(memory, facts)
    else:
        for entry in pending:
            _show(entry)
        say("\nThe user decides, by running `memskills review` at a terminal or in `memskills ui`.")


def _walk(memory: Memory, facts: list[Fact]) -> None:
    place = 0
    while place < len(facts):
        if facts[place].id not in {entry.fact.id for entry in memory.pending()}:
            place += 1  # settled along with a rival
            continue
        _show(found := memory.why(facts[place].id))  # anew, since each answer may change its chain
        facts[place] = found.fact
        asked = "Forget it?" if _forgets(facts[place]) else "Keep it?"
        question = f"({place + 1}/{len(facts)}) {asked} [y]es, [n]o, [e]dit, [s]kip, [a]ll the rest, [q]uit"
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
        say("Forgotten." if _forgets(fact) else "Kept.", "green")
    elif answer == "n":
        memory.reject([fact])
    elif answer == "e":
        memory.approve([fact], wording=click.prompt("Your wording", default=fact.text, show_default=False))
    elif answer == "a":
        for later in remaining[1:]:
            _show(memory.why(later.id))
        say(f"\nApproved {plural(len(memory.approve(remaining)), 'fact')}.")


def _show(found: Explanation) -> None:
    fact = found.fact
    say(f"\n{fact.id}  {fact.text}", "bold")
    is_agents = fact.origin == "agent"
    for source in found.sources[:1]:
        where = f"in session {source.session}" if source.session else "added directly"
        who = "the agent" if is_agents else "you"
        say(f"  From {who} on {source.time[:10]}, {where}: “{source.quote}”", "dim")
    for old in found.would_replace:
        say(f"  It would replace: {old.text}", "yellow")


def _forgets(fact: Fact) -> bool:
    return isinstance(fact, Question) and bool(fact.forgets)
