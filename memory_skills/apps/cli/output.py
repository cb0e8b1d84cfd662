"""Printing: styled at a terminal, plain when piped. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from memory_skills.memory import Memory
from memory_skills.text.plain import visible
from memory_skills.values import (
    ACTIVE,
    PENDING,
    Fact,
    Json,
    Progress,
    Section,
    fields_of,
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_COLOURS = {"identity": "magenta", "knowledge": "cyan", "lessons": "yellow", "preferences": "green"}


def open_memory(*, create: bool = False) -> Memory:
    """The memory of the current folder. Its warnings are printed when the command ends."""
    memory = Memory.open(create=create)

    @click.get_current_context().call_on_close
    def print_warnings() -> None:
        for warning in memory.warnings:
            warn(warning)

    return memory


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def say(text: str = "", style: str = "") -> None:
    if style and sys.stdout.isatty():
        Console(soft_wrap=True).print(Text(visible(text), style))
    else:
        click.echo(visible(text))


def warn(text: str) -> None:
    click.secho(visible(text), fg="yellow", err=True)


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    click.echo(text if visible(text) == text else json.dumps(value, indent=2))


def fact_json(fact: Fact, code_mark: str = "") -> Json:
    fields = (
        "id",
        "text",
        "category",
        "status",
        "date",
        "time",
        "tags",
        "origin",
        "replaces",
        "until",
        "file",
        "scope",
        "is_pinned",
    )
    section = {"source": fact.source, "heading": fact.heading} if isinstance(fact, Section) else {}
    extras = dict(fact.unknown_fields) | fields_of(fact) | ({"code": code_mark} if code_mark else {})
    return {name: getattr(fact, name) for name in fields} | {"extras": extras} | section


def marks(fact: Fact, code_mark: str = "") -> str:
    applies = {
        "from the agent": fact.origin == "agent",
        "pending, unconfirmed": fact.status == PENDING,
        f"{fact.status} {fact.until}".strip(): fact.status not in (ACTIVE, PENDING),
        "pinned": fact.is_pinned,
        code_mark: bool(code_mark),
    }
    labels = [label for label in applies if applies[label]]
    labels += [f"from {fact.source}"] if isinstance(fact, Section) else []
    return f"  [{', '.join(labels)}]" if labels else ""


def print_facts(facts: Sequence[Fact], code_marks: Mapping[str, str]) -> None:
    if not sys.stdout.isatty():
        say(
            "\n".join(
                f"{fact.id}  {fact.date}  {fact.scope:<7}  {fact.category:<11}  {fact.text}"
                + marks(fact, code_marks.get(fact.id, ""))
                for fact in facts
            )
        )
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    for name in ("id", "date", "scope", "category"):
        table.add_column(name, style="dim", no_wrap=True)
    table.add_column("fact", overflow="fold")
    for fact in facts:
        category = Text(fact.category, f"not dim {_COLOURS.get(fact.category, 'blue')}")
        text = Text.assemble(fact.text, (marks(fact, code_marks.get(fact.id, "")), "italic dim"))
        table.add_row(fact.id, fact.date, fact.scope, category, text)
    Console().print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown on stderr at a terminal, and gone when the work is done."""
    with ProgressBar(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, size: bar.update(task, description=step, completed=done, total=size)


def minute(time: str) -> str:
    return time[:16].replace("T", " ")
