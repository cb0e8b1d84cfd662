"""Commands that only look: load, search, list, why, log."""

import sys
from datetime import datetime

import click

from memory_skills.apps.cli.output import (
    fact_json,
    json_option,
    marks,
    minute,
    open_memory,
    print_facts,
    print_json,
    say,
    warn,
)
from memory_skills.errors import NoMemoryError
from memory_skills.memory import Memory
from memory_skills.text.plain import plural
from memory_skills.values import (
    ACTIVE,
    BRIEF_CHARS,
    CATEGORIES,
    FORGOTTEN,
    PROMPT_CHARS,
    STATUSES,
    Context,
    Fact,
)

_SCREENFUL = 50


def _memory_if_any() -> Memory | None:
    """An agent that looks before the first write has done nothing wrong."""
    try:
        return open_memory()
    except NoMemoryError:
        warn("This project has no memory yet. `memskills init` or the first `memskills add` creates it.")
        return None


def _show(memory: Memory | None, facts: list[Fact], as_json: bool, when_empty: str) -> None:
    code_marks = memory.code_marks() if memory else {}
    if as_json:
        print_json([fact_json(fact, code_marks.get(fact.id, "")) for fact in facts])
    elif facts:
        print_facts(facts, code_marks)
    else:
        warn(when_empty)


@click.command()
@click.argument("prompt", default="")
@click.option("--max-chars", type=click.IntRange(0), help=f"Default: {PROMPT_CHARS}, or {BRIEF_CHARS} for the brief.")
@click.option("--explain", is_flag=True, help="Show which files and lines were chosen, and for which words.")
@json_option
def load(prompt: str, max_chars: int | None, explain: bool, as_json: bool) -> None:
    """Print what the agent would get for PROMPT. Without one, the brief that starts a session.

    \b
    Example:
      memskills load "How do we run migrations?"
    """
    usual = PROMPT_CHARS if prompt.strip() else BRIEF_CHARS
    context, limit = Context(), usual if max_chars is None else max_chars
    if memory := _memory_if_any():
        context = memory.load(prompt, limit) if prompt.strip() else memory.brief(limit)
    if as_json:
        print_json({"text": context.text, "reasons": [reason._asdict() for reason in context.reasons]})
        return
    if context.text:
        say(context.text)
    if explain:
        say(
            f"\n{plural(len(context.reasons), 'line')} in {len(context.text):,} characters."
            if context.text
            else "Nothing bears on this prompt closely enough.",
            "bold",
        )
        for reason in context.reasons:
            say(f"{reason.source}: {reason.text}")
            related = f"related to {', '.join(reason.related_words)}" if reason.related_words else ""
            why = "; ".join(filter(None, [", ".join(reason.shared_words), related]))
            say(f"  for: {why or ('the turns around it' if prompt else 'the brief')}", "cyan")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option("--history", is_flag=True, help="Search all that was said, whether or not it became a fact.")
@json_option
def search(query: tuple[str, ...], limit: int, history: bool, as_json: bool) -> None:
    """Find facts, pending and superseded ones too.

    \b
    Example:
      memskills search release date
    """
    memory = _memory_if_any()
    found = (memory.search_history if history else memory.search)(" ".join(query), limit) if memory else []
    advice = "Nothing like it was said." if history else "No fact matches. `--history` searches all that was said."
    _show(memory, found, as_json, advice)


@click.command("list")
@click.option("--category", type=click.Choice(CATEGORIES))
@click.option("--status", type=click.Choice([*STATUSES, FORGOTTEN, "all"]), default=ACTIVE, show_default=True)
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="What held on that day.")
@json_option
def list_facts(category: str | None, status: str, as_of: datetime | None, as_json: bool) -> None:
    """List facts, newest first.

    \b
    Example:
      memskills list --category lessons
    """
    memory = _memory_if_any()
    facts = memory.facts(category, status, as_of.date() if as_of else None) if memory else []
    shown = facts[:_SCREENFUL] if sys.stdout.isatty() and not as_json else facts
    _show(memory, shown, as_json, "No facts here yet.")
    if len(shown) < len(facts):
        say(f"… and {len(facts) - len(shown):,} older. For all: memskills list | less", "dim")


@click.command()
@click.argument("fact_id", metavar="ID")
@json_option
def why(fact_id: str, as_json: bool) -> None:
    """Show where a fact came from, and its chain of corrections.

    \b
    Example:
      memskills why k3f9a2x7
    """
    found = (memory := open_memory()).why(fact_id)
    fact, sources, chain = found.fact, found.sources, found.chain
    code_mark = memory.code_marks().get(fact.id, "")
    if as_json:
        print_json(
            fact_json(fact, code_mark)
            | {"sources": [s._asdict() for s in sources], "chain": [fact_json(f) for f in chain]}
        )
        return
    say(f"{fact.text}{marks(fact, code_mark)}", "bold")
    say(f"{fact.category}, in {fact.file}" + (f"; tags: {', '.join(fact.tags)}" if fact.tags else ""), "dim")
    for source in sources:
        where = f" in session {source.session}" if source.session else ", added directly"
        say(f"\nSaid on {source.time[:16].replace('T', ' at ')}{where}:\n  “{source.quote}”")
    if not sources:
        is_shared = fact.is_tracked
        say("\nFrom a shared file; `git blame` names its author." if is_shared else "\nWritten straight into the file.")
    if len(chain) > 1:
        say("\nCorrections, oldest first:")
        print_facts(chain, {})


@click.command()
@click.option("--patch", is_flag=True, help="Show each change as a diff.")
@click.option("--limit", type=click.IntRange(1), help="Default: 20 at a terminal, otherwise all.")
@json_option
def log(patch: bool, limit: int | None, as_json: bool) -> None:
    """Show the memory's commits, newest first.

    \b
    Example:
      memskills log --patch --limit 3
    """
    commits = open_memory().log(limit or (20 if sys.stdout.isatty() and not as_json else None), patch=patch)
    if as_json:
        print_json([commit._asdict() for commit in commits])
        return
    for commit in commits:
        notes = ", ".join([*(f"from {name}" for name in commit.agents), *["undone"] * commit.is_undone])
        say(f"{commit.id}  {minute(commit.time)}  {commit.subject}" + (f"  [{notes}]" if notes else ""), "bold")
        for line in commit.body.splitlines():
            say(f"    {line}")
        for line in commit.patch.splitlines():
            say(line, {"+": "green", "-": "red"}.get(line[:1], "dim"))
