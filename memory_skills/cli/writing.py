"""Commands that change the memory: ingest, consolidate, add, forget, undo."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from memory_skills.cli.output import fact_json, json_option, open_memory, plural, print_json, progress_bar, say, warn
from memory_skills.errors import EngineError, MemskillsError
from memory_skills.ingest import MAX_FILE_BYTES, TOO_LARGE
from memory_skills.store.facts import UNCONFIRMED
from memory_skills.store.files import decode
from memory_skills.store.layout import CATEGORIES

_SHOWN_CHANGES = 40
_SHOWN_PROBLEMS = 20


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@json_option
def ingest(paths: tuple[Path, ...], as_json: bool) -> None:
    """Record Claude Code transcripts, or JSON Lines of messages. A folder stands for its .jsonl files, - for stdin.

    \b
    Example:
      memskills ingest ~/.claude/projects/-home-me-shop/
    """
    memory = open_memory(create=True)
    files = [file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])]
    added, repeated, problems = 0, 0, []
    with progress_bar() as progress:
        for done, file in enumerate(files):
            progress("Reading", done, len(files))
            try:
                data = _read(file)
            except (OSError, MemskillsError) as error:
                problems.append(f"{file}: {getattr(error, 'strerror', error)}")
                continue
            result = memory.ingest(data, "stdin" if str(file) == "-" else str(file))
            added, repeated, problems = added + result.added, repeated + result.repeated, problems + result.problems
    for problem in problems[:_SHOWN_PROBLEMS]:
        warn(problem)
    if as_json:
        print_json({"added": added, "repeated": repeated, "problems": problems})
    else:
        say(f"Recorded {plural(added, 'new message')}" + (f"; {repeated:,} already known." if repeated else "."))
        if added:
            say("Learn from them now: memskills consolidate", "dim")
    if problems:
        raise MemskillsError(
            f"Could not read {len(problems):,} of the lines or files; the rest is kept. Mend them and ingest again."
        )


def _read(file: Path) -> bytes:
    if file.is_file() and file.stat().st_size > MAX_FILE_BYTES:
        raise MemskillsError(TOO_LARGE)
    with click.open_file(file, "rb") as stream:
        return bytes(stream.read(MAX_FILE_BYTES + 1))


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
@json_option
def consolidate(dry_run: bool, as_json: bool) -> None:
    """Learn from everything that is queued, and print what changed.

    \b
    Example:
      memskills consolidate --dry-run
    """
    try:
        with progress_bar() as progress:
            result = open_memory(create=not dry_run).consolidate(dry_run=dry_run, progress=progress)
    except EngineError as error:
        raise MemskillsError(
            f"{error}\nNothing is lost: the turns stay queued. Run it again, or with MEMSKILLS_MODEL=offline."
        ) from None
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
@json_option
def add(text: str, category: str | None, tags: tuple[str, ...], agent: bool, as_json: bool) -> None:
    """Remember a fact now. TEXT may be - for stdin.

    \b
    Example:
      memskills add "Staging runs Postgres 16." --tag database
    """
    text = decode(sys.stdin.buffer.read(1_000_000)).strip() if text == "-" else text
    memory = open_memory(create=True)
    fact = memory.add(text, category, tags, agent=agent)
    if as_json:
        print_json(fact_json(fact))
    elif fact.status == UNCONFIRMED:
        say(f"Pending as {fact.id}: {fact.text}\nIt applies once the user approves it with `memskills review`.")
    else:
        say(f"Remembered in {fact.category} as {fact.id}: {fact.text}")
        for old in memory.why(fact.id).chain if fact.replaces else []:
            if old.id in fact.replaces:
                say(f"It replaces {old.id}: {old.text}", "yellow")


@click.command()
@click.argument("fact_id", metavar="ID")
@click.option(
    "--purge", is_flag=True, help="Also remove its text from the journal, the index and the history, for good."
)
@json_option
def forget(fact_id: str, purge: bool, as_json: bool) -> None:
    """Stop a fact, and the turns behind it, from being loaded.

    \b
    Example:
      memskills forget k3f9a2x7
    """
    memory = open_memory()
    fact, elsewhere = memory.purge(fact_id) if purge else (memory.forget(fact_id), [])
    if as_json:
        print_json({"id": fact.id, "purged": True, "elsewhere": elsewhere} if purge else fact_json(fact))
    elif purge:
        say("\n- ".join([f"Purged {fact.id} from every file of memskills. It may still be in:", *elsewhere]))
    else:
        say(f"Forgot {fact.id}: {fact.text}")


@click.command()
@json_option
def undo(as_json: bool) -> None:
    """Revert the last change. Undoing again brings it back.

    \b
    Example:
      memskills undo
    """
    commit = open_memory().undo()
    if as_json:
        print_json(commit._asdict())
    else:
        say(f"Undid {commit.id}: {commit.subject}")
