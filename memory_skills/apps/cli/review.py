"""`memskills review`: what an agent proposed, and corrections that are unclear or contested."""

import click

from memory_skills.apps.cli.output import fact_json, is_interactive, json_option, open_memory, print_json, say, warn
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.text.plain import plural
from memory_skills.values import PENDING, Explanation, Fact, Json, Question, SkillDraft


@click.command()
@click.option("--approve", "approved_ids", multiple=True, metavar="ID", help="Approve this one. May be repeated.")
@click.option("--approve-all", is_flag=True, help="Approve all the facts that are pending, but no skill.")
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
    pending, drafts = memory.pending(), memory.pending_skills()
    facts, chosen = [entry.fact for entry in pending], {*approved_ids, *rejected_ids}
    if unknown := chosen - {fact.id for fact in facts} - {draft.id for draft in drafts}:
        raise MemskillsError(
            f"Nothing is pending under {', '.join(sorted(unknown))}. `memskills review` shows the ids."
        )
    verb, decide = ("Rejected", memory.reject) if rejected_ids else ("Approved", memory.approve)
    if chosen or approve_all:
        for entry in (each for each in pending if not rejected_ids and (approve_all or each.fact.id in chosen)):
            for old in entry.would_replace:
                warn(f"{entry.fact.id} would replace: {old.text}")
        facts = [fact for fact in facts if approve_all or fact.id in chosen]
        facts = decide(facts) if facts else []
        for draft in (draft for draft in drafts if approve_all and draft.id not in chosen):
            warn(f"The skill {draft.name} still waits: read it in `memskills review`.")
        decide_skill = memory.reject_skill if rejected_ids else memory.approve_skill
        drafts = [decide_skill(draft) for draft in drafts if draft.id in chosen]
    if as_json:
        status = PENDING if not chosen else "forgotten" if rejected_ids else "active"
        print_json([fact_json(fact) for fact in facts] + [_draft_json(draft, status) for draft in drafts])
    elif not (facts or drafts):
        say("No fact is pending." if memory.pending_skills() else "Nothing is pending.")
    elif chosen or approve_all:
        lines = [f"{verb} {fact.id}: {fact.text}" for fact in facts]
        say("\n".join(lines + [f"{verb} {draft.id}: the skill {draft.name}" for draft in drafts]))
    elif is_interactive():
        if _walk(memory, facts):
            _walk_skills(memory, drafts)
    else:
        for draft in drafts:
            _show_draft(draft)
        for entry in pending:
            _show(entry)
        say("\nThe user decides, by running `memskills review` at a terminal or in `memskills ui`.")


def _walk_skills(memory: Memory, drafts: list[SkillDraft]) -> None:
    for draft in drafts:
        _show_draft(draft)
        question = "Write it? [y]es, [n]o, [s]kip, [q]uit"
        answer = click.prompt(question, type=click.Choice(list("ynsq"), case_sensitive=False), show_choices=False)
        try:
            if answer == "y":
                say(f"Wrote {memory.approve_skill(draft).path}, which you can edit.", "green")
            elif answer == "n":
                memory.reject_skill(draft)
            elif answer == "q":
                return
        except MemskillsError as error:
            warn(str(error))


def _show_draft(draft: SkillDraft) -> None:
    say(f"\n{draft.id}  {'A change to the skill' if draft.current else 'A new skill'}: {draft.name}", "bold")
    say(f"  For {draft.path}\n", "dim")
    for sign, line in draft.lines:
        say(f"{sign} {line}".rstrip(), {"+": "green", "-": "red"}.get(sign, ""))
    if draft.problem:
        say(f"\n  {draft.problem}", "yellow")


def _draft_json(draft: SkillDraft, status: str) -> Json:
    """With the fields of a fact, for programs that read every entry as one."""
    entry = fact_json(Fact(draft.id, draft.text, "skill", status, origin="agent", file=f"{draft.name}/SKILL.md"))
    return entry | {"name": draft.name, "current": draft.current, "problem": draft.problem}


def _walk(memory: Memory, facts: list[Fact]) -> bool:
    """False if the user quits."""
    place, answer = 0, ""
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
    return answer != "q"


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
