"""`python -m bench TABLE`: one command for each table of docs/benchmarks.md."""

import json
import os
from pathlib import Path

import click

from bench import public_table, scenarios_table
from bench.answers_table import measure_answers, remembering_model
from bench.field_table import FIELD, conversations_in, measure_field
from bench.page_table import measure_page
from bench.results import save
from bench.scenario import SCENARIOS, Scenario, all_scenarios
from bench.skillmem import measure_skillmem
from bench.speed_table import measure_speed
from bench.systems import SYSTEMS
from bench.year_table import measure_year
from memory_skills.text.plain import digest

DATA = click.Path(exists=True, path_type=Path)


@click.group()
def bench() -> None:
    """Measure memskills. Each command writes its figures to bench/results/."""


@bench.command()
@click.option("--system", "names", multiple=True, type=click.Choice(list(SYSTEMS)), default=list(SYSTEMS))
def scenarios(names: tuple[str, ...]) -> None:
    """What is stored and loaded in the committed scenarios."""
    save(
        "scenarios",
        {
            s.name: {name: scenarios_table.score(s, SYSTEMS[name](s.messages)) for name in names}
            for s in all_scenarios()
        },
    )


@bench.command()
@click.argument("folder", type=DATA, default=FIELD)
@click.argument("names", nargs=-1)
@click.option("--show", is_flag=True, help="List what was kept, what is junk and what was missed.")
@click.option("--save", "table", help="Write the figures to bench/results/field-TABLE.json.")
def field(folder: Path, names: tuple[str, ...], show: bool, table: str | None) -> None:
    """What is stored and loaded in labelled conversations: all in FOLDER, or those named.

    MEMSKILLS_MODEL picks the engine.
    """
    if not (conversations := conversations_in(folder, names)):
        raise click.UsageError(f"{folder} holds no conversation: a folder with turns.jsonl and labels.json.")
    figures = measure_field(conversations, click.echo) if show else measure_field(conversations)
    if table:
        save(f"field-{table}", figures)
    else:
        click.echo(json.dumps(figures))


@bench.command()
@click.option("--locomo", type=DATA, help="locomo10.json, or a part of it.")
@click.option("--longmemeval", type=DATA, help="Questions with their answer-bearing turns.")
@click.option("--prefeval", type=DATA, help="A folder of explicit_preference topics.")
@click.option(
    "--system", "names", multiple=True, type=click.Choice(list(SYSTEMS)), default=["memskills", "bm25", "hybrid"]
)
def public(names: tuple[str, ...], **paths: Path | None) -> None:
    """Whether the answer is in the loaded text, on public data that you supply."""
    given = {suite: path for suite, path in paths.items() if path}
    if not given:
        raise click.UsageError("Give the path of at least one data set.")
    save(
        "public",
        {
            suite: {name: getattr(public_table, suite)(path, SYSTEMS[name]) for name in names}
            for suite, path in given.items()
        },
    )


@bench.command()
@click.option("--facts", "sizes", multiple=True, type=int, default=[1000, 10_000, 100_000])
@click.option("--peer/--no-peer", default=True, help="Also install and time skillmem.")
@click.option("--turns", default=10_000, show_default=True, help="How many to ingest and consolidate.")
@click.option("--against", type=DATA, help="An older checkout, which takes the same turns and the largest paste.")
def speed(sizes: tuple[int, ...], peer: bool, turns: int, against: Path | None) -> None:
    """The hooks' time and memory, and how learning scales."""
    figures = measure_speed(list(sizes), against, turns)
    save("speed", figures)  # now, in case the peer cannot be installed
    if peer:
        save("speed", figures | {"skillmem_prompt": measure_skillmem(list(sizes))})


@bench.command()
@click.option("--facts", "sizes", multiple=True, type=int, default=[1000, 10_000])
def page(sizes: tuple[int, ...]) -> None:
    """How long each view of `memskills ui` takes."""
    save("page", measure_page(list(sizes)))


@bench.command()
@click.option("--model", required=True, help="The litellm model that reads and judges.")
@click.option("--api-base")
@click.option("--scenario", "name", default="heldout-52", show_default=True)
@click.option("--judge-api-base", help="Where the judge is served. Default: the reader's.")
def answers(model: str, api_base: str | None, name: str, judge_api_base: str | None) -> None:
    """A reader model answers each checkpoint from what the hooks load. Run it again to resume."""
    cache, engine = Path(__file__).with_name(".cache"), os.environ.get("MEMSKILLS_MODEL", "offline")
    reader, judge = (
        remembering_model(model, base, cache / "replies.jsonl") for base in (api_base, judge_api_base or api_base)
    )
    measured = measure_answers(Scenario.read(SCENARIOS / name), cache / f"{name}-{digest(engine)}", reader, judge)
    save("answers", {"engine": engine, "model": model, "scenario": name, **measured})


@bench.command()
@click.option("--scenario", "name", default="backend", show_default=True)
@click.option("--field", "folder", type=DATA, default=FIELD, help="Labelled conversations, to take the noise from.")
def year(name: str, folder: Path) -> None:
    """A scenario's checkpoints over a simulated year of other sessions, and the hooks at its end."""
    save("year", measure_year(Scenario.read(SCENARIOS / name), conversations_in(folder)))


@bench.command()
@click.option("--users", "count", default=1000, show_default=True)
def users(count: int) -> None:
    """Opening a user's memory and loading, among many users and alone."""
    from bench.users_table import measure_users  # which needs a Unix

    save("users", measure_users(count))


@bench.command()
def chart() -> None:
    """Draw docs/benchmarks.svg from the saved results."""
    from bench.chart import draw

    draw()


bench(prog_name="python -m bench")
