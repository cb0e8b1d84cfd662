"""`memskills doctor`."""

from dataclasses import asdict

import click

from memory_skills.apps.cli.output import json_option, open_memory, print_json, say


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
            elif hosts := memory.status().hosts:
                say(f"ok       hooks: {', '.join(hosts)}", "green")
            else:
                # No failure: the plugin, MCP, `watch` and the library need none.
                say("none     hooks: no agent has any here. To record your sessions, run `memskills init`.", "yellow")
        if report.fixable:
            say(f"\n`memskills doctor --fix` mends {report.fixable} of these.", "bold")
    if any(report.problems.values()):
        raise SystemExit(1)
