"""Commands that bring in what already exists, or take it along: ingest, import, export."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import click

from memory_skills.apps.cli.output import (
    is_interactive,
    json_option,
    open_memory,
    print_json,
    progress_bar,
    say,
    warn,
)
from memory_skills.apps.cli.writing import learn_now
from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.text.plain import plural
from memory_skills.values import EMPTY, IMPORTED_NOW, MAX_FILE_BYTES, SKIPPED, TOO_LARGE, UNCHANGED, USER, Recorded

_SHOWN_PROBLEMS = 20


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--past", is_flag=True, help="Find this project's earlier sessions with any agent.")
@click.option("--dry-run", is_flag=True, help="With --past: only count the turns, and what they would cost.")
@click.option("--yes", "-y", is_flag=True, help="With --past: do not ask.")
@json_option
def ingest(paths: tuple[Path, ...], past: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Record agents' transcripts, or JSON Lines of messages. A folder stands for its .jsonl files, - for stdin.

    \b
    Example:
      memskills ingest --past
    """
    if bool(paths) == past or (dry_run and not past):
        raise click.UsageError("Give either the paths of transcripts, or --past to find them. --dry-run needs --past.")
    if not past:
        result = _ingest_files(open_memory(create=True), paths)
    else:
        result = _ingest_past(dry_run, yes, warn if as_json else say)
    for problem in result.problems[:_SHOWN_PROBLEMS]:
        warn(problem)
    if as_json:
        print_json(asdict(result))
    else:
        known = f"; {result.repeated:,} already known." if result.repeated else "."
        say(f"Recorded {plural(result.added, 'new message')}{known}")
        if result.added and past and is_interactive() and not yes:
            learn_now(share=False)
        elif result.added:
            say("Learn from them now: memskills consolidate", "dim")
    if result.problems:
        count = len(result.problems)
        raise MemskillsError(
            f"Could not read {count:,} of the lines or files; the rest is kept. Mend them and ingest again."
        )


def _ingest_files(memory: Memory, paths: tuple[Path, ...]) -> Recorded:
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
    return Recorded(added, repeated, problems)


def _read(file: Path) -> bytes:
    if file.is_file() and file.stat().st_size > MAX_FILE_BYTES:
        raise MemskillsError(TOO_LARGE)
    data = bytearray()
    with click.open_file(file, "rb") as stream:
        # In pieces, since a read sets aside all the room that it asks for.
        while len(data) <= MAX_FILE_BYTES and (piece := stream.read(1 << 20)):
            data += piece
    return bytes(data)


def _ingest_past(dry_run: bool, yes: bool, tell: Callable[[str], None]) -> Recorded:
    project = Memory.find()
    past = project.past_turns()
    turns = sum(message.role == USER for message in past.fresh)
    sessions = ", ".join(plural(count, f"{host} session") for host, count in past.sessions.items())
    tell(
        f"Found {plural(turns, 'new turn')} in {sessions}." if sessions else "Found no earlier session with new turns."
    )
    if past.fresh:
        tell(project.describe_cost(past))
    asks = past.fresh and is_interactive() and not yes
    if dry_run or (asks and not click.confirm("Learn from them?", default=True)):
        return Recorded(0, 0, past.problems)
    return open_memory(create=True).record_past(past)


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option("--all", "takes_all", is_flag=True, help="Import all that is found for this project.")
@json_option
def import_files(paths: tuple[Path, ...], takes_all: bool, as_json: bool) -> None:
    """Import other tools' memory files, folders and exports. Without a path, list those of this project.

    \b
    Example:
      memskills import CLAUDE.md .cursor/rules
    """
    found = Memory.find().files_to_import() if takes_all or not paths else []
    if not paths and not takes_all:
        _list(found, as_json)
        return
    outcomes = open_memory(create=True).import_files([*paths, *found])
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    else:
        for outcome in outcomes:
            line = f"{outcome.status:<10}{outcome.path}{outcome.detail and ': '}{outcome.detail}"
            say(line, "yellow" if outcome.status == SKIPPED else "")
        counts = Counter(outcome.status for outcome in outcomes)
        totals = ", ".join(f"{counts[status]:,} {status}" for status in (IMPORTED_NOW, UNCHANGED, SKIPPED))
        say(f"{plural(len(outcomes), 'file')}: {totals}.", "bold")
    # In a folder, a file of another kind is to be expected. One that was named and could not be read is a failure.
    named = {str(Path(os.path.abspath(path))) for path in paths}
    if failed := [each for each in outcomes if each.status == SKIPPED and each.path in named and each.detail != EMPTY]:
        raise MemskillsError(f"{failed[0].path} was skipped: {failed[0].detail}. The rest is kept.")


def _list(found: list[Path], as_json: bool) -> None:
    if as_json:
        print_json([{"path": str(path), "status": "found"} for path in found])
    elif found:
        say("\n".join(map(str, found)))
        say("Nothing was imported yet. Name some of these, or take them all: memskills import --all", "dim")
    else:
        say("No memory or instruction file of another tool was found for this project.")


@click.command()
@click.option("--user", is_flag=True, help="Take along your user store, which holds in all projects.")
def export(user: bool) -> None:
    """Print the project's whole memory as one file, which `import` reads.

    \b
    Example:
      memskills export > memory.json
    """
    click.echo(open_memory().export(user=user))
