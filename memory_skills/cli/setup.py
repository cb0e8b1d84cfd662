"""Commands that set memskills up and take it out: init, uninstall, hook."""

import os
from pathlib import Path

import click

from memory_skills.cli.engine_choice import ask_for_engine, describe_engine
from memory_skills.cli.output import is_interactive, open_memory, say
from memory_skills.hosts import HOSTS, host_named
from memory_skills.store.layout import locate
from memory_skills.store.settings import has_saved_model, read_settings, save_model


@click.command()
@click.option(
    "--host", "host_names", multiple=True, type=click.Choice(HOSTS), help="The agent to set up. Default: those found."
)
@click.option("--model", help="The engine: offline, claude-cli, or a litellm model name.")
def init(host_names: tuple[str, ...], model: str | None) -> None:
    """Create this project's memory and install the agent's hooks.

    \b
    Example:
      memskills init --host claude --model claude-cli
    """
    layout = locate(Path())
    hosts = [host_named(name) for name in dict.fromkeys(host_names)]
    hosts = hosts or [host for host in map(host_named, HOSTS) if host.is_present(layout)]
    for host in hosts:
        host.has_hooks(layout)  # stops at a broken settings file before anything is written
    changes = [] if layout.exists else [f"Created the memory in {layout.skills}"]
    open_memory(create=True)
    if model is None and is_interactive() and not has_saved_model(layout) and not os.environ.get("MEMSKILLS_MODEL"):
        model = ask_for_engine()
    if model and save_model(layout, model, os.environ.get("MEMSKILLS_API_BASE", "")):
        changes.append(f"Chose the engine {model}")
    changes += [change for host in hosts for change in host.install(layout)]
    say("\n".join(changes) or "Already set up; nothing changed.")
    say(describe_engine(read_settings(layout)), "dim")
    if hosts:
        say(f"Start a new {' or '.join(host.TITLE for host in hosts)} session and work as usual.", "bold green")
    else:
        say("No agent was found, so no hooks were installed. Name one: memskills init --host claude", "yellow")


@click.command()
def uninstall() -> None:
    """Take the hooks and skill links out. The memory stays.

    \b
    Example:
      memskills uninstall
    """
    layout = locate(Path())
    changes = [change for name in HOSTS for change in host_named(name).uninstall(layout)]
    say("\n".join(changes) or "No hooks were installed here; nothing changed.")
    if layout.exists:
        say(f"The memory is kept in {layout.skills}, and its history in {layout.state}.", "dim")


@click.command()
@click.argument("host")
def hook(host: str) -> None:
    """What the agent calls, with one JSON event on stdin. Always exits 0.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | memskills hook claude
    """
    from memory_skills.hook import run_hook

    run_hook(host)
