"""Commands that say whether it works: status, doctor."""

from dataclasses import asdict

import click

from memory_skills.apps.cli.output import (
    json_option,
    minute,
    open_memory,
    print_json,
    say,
)
from memory_skills.text.plain import plural
from memory_skills.values import (
    Status,
)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what is stored, what is waiting, and anything that went wrong.

    \b
    Example:
      memskills status
    """
    state = open_memory().status()
    if as_json:
        print_json(asdict(state))
        return
    rows = {
        "Memory": state.path,
        "About": state.summary,
        "Facts": ", ".join(
            f"{count:,} {name}" for name, count in (state.facts | {"superseded": state.superseded}).items()
        ),
        "Queue": f"{plural(state.queued_turns, 'turn')} to summarize, {plural(state.scratch_notes, 'note')} in scratch",
        "Pending": f"{state.pending:,} to approve with `memskills review`" if state.pending else "none",
        "Engine": (
            f"{state.engine}; today {plural(state.calls_today, 'model call')}, {plural(state.tokens_today, 'token')}"
        ),
        "Last 30 days": _model_use(state),
        "Hooks": ", ".join(state.hosts) or "none installed; run `memskills init`",
        "Last calls": ", ".join(f"{name} {minute(time) or 'none yet'}" for name, time in state.last_calls.items()),
        "Last learned": minute(state.last_learned) or "nothing yet",
    }
    for label, value in (row for row in rows.items() if row[1]):
        click.echo(click.style(f"{label:<14}", bold=True), nl=False)
        say(value)
    for silence in state.silent.values():
        say(f"\n{silence}", "yellow")
    for problem in state.problems:
        say(f"\nProblem: {problem}", "red")


def _model_use(state: Status) -> str:
    cost = f"${max(state.dollars, 0.01):.2f} at list prices" if state.dollars else "no price known"
    return f"{state.tokens_per_turn:,} tokens a turn; {cost}" if state.tokens_per_turn else ""


@click.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that are safe.")
@json_option
def doctor(fix: bool, as_json: bool) -> None:
    """Fire each hook, try the engine, and check the files, index, queue and history. Exits 1 if a problem remains.

    \b
    Example:
      memskills doctor --fix
    """
    memory = open_memory()
    report = memory.doctor(fix=fix)
    if as_json:
        print_json(asdict(report))
    else:
        for problem in report.fixed:
            say(f"fixed    {problem}", "yellow")
        for area, problems in report.problems.items():
            if problems:
                say("\n".join(f"problem  {area}: {problem}" for problem in problems), "red")
            elif area != "hooks":
                say(f"ok       {area}", "green")
            else:
                _say_hooks(memory.status().hosts, report.silent)
        if report.fixable:
            say(f"\n`memskills doctor --fix` mends {report.fixable} of these.", "bold")
    if any(report.problems.values()):
        raise SystemExit(1)


def _say_hooks(hosts: list[str], silent: dict[str, str]) -> None:
    if recording := [name for name in hosts if name not in silent]:
        say(f"ok       hooks: {', '.join(recording)}", "green")
    for silence in silent.values():
        say(f"none     hooks: {silence}", "yellow")
    if not hosts:
        # No failure: the plugin, MCP, `watch` and the library need none.
        say("none     hooks: no agent has any here. To record your sessions, run `memskills init`.", "yellow")
