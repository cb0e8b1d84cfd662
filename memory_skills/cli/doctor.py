"""`memskills doctor`."""

from dataclasses import asdict

import click

from memory_skills.cli.output import json_option, open_memory, print_json, say


@click.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that are safe.")
@json_option
def doctor(fix: bool, as_json: bool) -> None:
    """Fire each hook, try the engine, and check the files, index, queue and history. Exits 1 if a problem remains.

    \b
    Example:
      memskills doctor --fix
    """
    report = open_memory().doctor(fix=fix)
    if as_json:
        print_json(asdict(report))
    else:
        for problem in report.fixed:
            say(f"fixed    {problem}", "yellow")
        for area, problems in report.problems.items():
            say(
                "\n".join(f"problem  {area}: {problem}" for problem in problems) or f"ok       {area}",
                "red" if problems else "green",
            )
        if report.fixable:
            say(f"\n`memskills doctor --fix` mends {report.fixable} of these.", "bold")
    if any(report.problems.values()):
        raise SystemExit(1)
