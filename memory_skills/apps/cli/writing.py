"""Commands that change the memory: consolidate, add, move, pin, forget, restore, undo."""

import sys
from dataclasses import asdict

import click

from memory_skills.apps.cli.output import fact_json, json_option, marks, open_memory, print_json, progress_bar, say
from memory_skills.apps.cli.sharing import agrees_to_share
from memory_skills.errors import EngineError, MemskillsError
from memory_skills.values import CATEGORIES, FORGOTTEN, PENDING, SCOPES, decode

_SHOWN_CHANGES = 40


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
@click.option("--deep", is_flag=True, help="Also judge stored facts again: drop junk, reword, merge.")
@json_option
def consolidate(dry_run: bool, deep: bool, as_json: bool) -> None:
    """Learn from everything that is queued, and print what changed.

    \b
    Example:
      memskills consolidate --dry-run
    """
    learn_now(dry_run=dry_run, deep=deep, as_json=as_json)


def learn_now(*, dry_run: bool = False, deep: bool = False, share: bool = True, as_json: bool = False) -> None:
    memory = open_memory(create=not dry_run)
    try:
        with progress_bar() as progress:
            result = memory.consolidate(dry_run=dry_run, deep=deep, share=False, progress=progress)
    except EngineError as error:
        raise MemskillsError(
            f"{error}\nNothing is lost: the turns stay queued. Run it again, or with MEMSKILLS_MODEL=offline."
        ) from None
    if share and not dry_run and memory.has_team and agrees_to_share(memory):
        result += memory.publish()
    if as_json:
        print_json(asdict(result) | {"dry_run": dry_run})
        return
    for line in result.changes[:_SHOWN_CHANGES]:
        say(line, "" if line.startswith("Learn") else "yellow")
    if len(result.changes) > _SHOWN_CHANGES:
        say(f"… and {len(result.changes) - _SHOWN_CHANGES:,} more", "dim")
    say(f"{result.summary.capitalize()}{' (dry run: nothing was stored)' if dry_run else ''}.", "bold")


@click.command()
@click.argument("text")
@click.option("--category", type=click.Choice(CATEGORIES), help="Default: chosen from the text.")
@click.option("--tag", "tags", multiple=True, help="Another word to find it by. May be repeated.")
@click.option("--agent", is_flag=True, help="An agent is speaking, not the user: a rule waits for approval.")
@click.option("--scope", type=click.Choice(SCOPES), help="Default: user for facts about you, if you have that store.")
@json_option
def add(text: str, category: str | None, tags: tuple[str, ...], agent: bool, scope: str | None, as_json: bool) -> None:
    """Remember a fact now, or correct one in plain words. TEXT may be - for stdin.

    It replaces another fact only if it names a change, with words such as "now" or "moved to".

    \b
    Example:
      memskills add "Staging runs Postgres 16." --tag database
    """
    text = decode(sys.stdin.buffer.read(1_000_000)).strip() if text == "-" else text
    memory = open_memory(create=True)
    fact = memory.add(text, category, tags, agent=agent, scope=scope)
    if as_json:
        print_json(fact_json(fact))
    elif fact.status == FORGOTTEN:
        say(f"Forgot {fact.id}: {fact.text}")
    elif fact.status == PENDING and not agent:
        say("It is not clear which fact you mean, so nothing was changed. Choose with `memskills review`.", "yellow")
    elif fact.status == PENDING:
        say(f"Pending as {fact.id}: {fact.text}\nIt applies once the user approves it with `memskills review`.")
    else:
        everywhere = ", for all your projects," if fact.scope == "user" else ""
        say(f"Remembered in {fact.category}{everywhere} as {fact.id}: {fact.text}")
        for old in memory.why(fact.id).chain if fact.replaces else []:
            if old.id in fact.replaces:
                say(f"It replaces {old.id}: {old.text}", "yellow")


@click.command()
@click.argument("fact_id", metavar="ID")
@click.option(
    "--purge", is_flag=True, help="Also remove it and its earlier versions from the journal and history, for good."
)
@click.option("--agent", is_flag=True, help="An agent is asking: the user's own word waits for approval.")
@json_option
def forget(fact_id: str, purge: bool, agent: bool, as_json: bool) -> None:
    """Stop a fact, and the turns behind it, from being loaded.

    \b
    Example:
      memskills forget k3f9a2x7
    """
    if purge and agent:
        raise click.UsageError("Only the user can purge, since it cannot be undone.")
    memory = open_memory()
    if not purge:
        fact = memory.forget(fact_id, agent=agent)
        if as_json:
            print_json(fact_json(fact))
        elif fact.status == PENDING:
            say(f"{fact_id} is the user's word. It holds until they approve its removal with `memskills review`.")
        else:
            say(f"Forgot {fact.id}: {fact.text}")
        return
    purged = memory.purge(fact_id)
    if as_json:
        print_json({"id": purged.fact.id, "purged": True, "elsewhere": purged.elsewhere})
    else:
        opening = f"Purged {purged.fact.id} from every file of memskills. It may still be in:"
        say("\n- ".join([opening, *purged.elsewhere]))


@click.command()
@click.argument("fact_ids", metavar="ID...", nargs=-1, required=True)
@json_option
def restore(fact_ids: tuple[str, ...], as_json: bool) -> None:
    """Bring back what was forgotten, rejected, undone or superseded. `list --status forgotten` shows the ids.

    \b
    Example:
      memskills restore k3f9a2x7
    """
    facts = open_memory().restore(fact_ids)
    if as_json:
        print_json([fact_json(fact) for fact in facts])
    else:
        say("\n".join(f"Restored {fact.id}: {fact.text}{marks(fact)}" for fact in facts))


@click.command()
@click.argument("fact_id", metavar="ID")
@click.option("--category", type=click.Choice(CATEGORIES))
@click.option("--scope", type=click.Choice(SCOPES), help="user: for all your projects.")
@json_option
def move(fact_id: str, category: str | None, scope: str | None, as_json: bool) -> None:
    """Move a fact to another category or scope.

    \b
    Example:
      memskills move k3f9a2x7 --scope user
    """
    if not (category or scope):
        raise click.UsageError("Say where to: --category, --scope or both.")
    fact = open_memory().move(fact_id, category, scope)
    if as_json:
        print_json(fact_json(fact))
    else:
        say(f"Now in the {fact.scope}'s {fact.category} as {fact.id}: {fact.text}")


@click.command()
@click.argument("fact_id", metavar="ID")
@click.option("--off", is_flag=True, help="Unpin it.")
@json_option
def pin(fact_id: str, off: bool, as_json: bool) -> None:
    """Keep a fact at the top of every brief.

    \b
    Example:
      memskills pin k3f9a2x7
    """
    fact = open_memory().pin(fact_id, pinned=not off)
    if as_json:
        print_json(fact_json(fact))
    else:
        say(f"{'Unpinned' if off else 'Pinned'} {fact.id}: {fact.text}")


@click.command()
@click.argument("commit_id", metavar="[COMMIT]", required=False)
@json_option
def undo(commit_id: str | None, as_json: bool) -> None:
    """Revert the last change, or the COMMIT that `log` shows. Undoing again brings it back.

    \b
    Example:
      memskills undo
    """
    commit = open_memory().undo(commit_id)
    if as_json:
        print_json(commit._asdict())
    else:
        say("\n  ".join([f"Undid {commit.id}: {commit.subject}", *commit.body.splitlines()[:_SHOWN_CHANGES]]))
        say("Another `undo` brings it back. To go further back: memskills log, then memskills undo COMMIT", "dim")
