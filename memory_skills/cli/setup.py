"""Commands that set memskills up and take it out: init, uninstall, hook."""

import compileall
import os
from pathlib import Path

import click

from memory_skills.cli.engine_choice import ask_for_engine, describe_engine
from memory_skills.cli.output import is_interactive, open_memory, say
from memory_skills.hosts import HOSTS, host_named
from memory_skills.store.files import touch
from memory_skills.store.layout import locate
from memory_skills.store.settings import read_settings, save_settings, saved_settings


@click.command()
@click.option(
    "--host", "host_names", multiple=True, type=click.Choice(HOSTS), help="The agent to set up. Default: those found."
)
@click.option("--model", help="The engine: offline, claude-cli, or a litellm model name.")
@click.option("--share", is_flag=True, help="Trust and load the memory files that the repository tracks.")
def init(host_names: tuple[str, ...], model: str | None, share: bool) -> None:
    """Create this project's memory and install the agent's hooks.

    \b
    Example:
      memskills init --host claude --model claude-cli
    """
    layout = locate(Path())
    names = [name for name in HOSTS if name in host_names] or [
        name for name in HOSTS if name in saved_settings(layout).get("hosts", []) or host_named(name).is_present(layout)
    ]
    hosts = [host_named(name) for name in names]
    for host in hosts:
        host.hook_commands(layout)  # stops at a broken settings file before anything is written
    changes = [] if layout.exists else [f"Created the memory in {layout.skills}"]
    open_memory(create=True)
    if (
        model is None
        and is_interactive()
        and "model" not in saved_settings(layout)
        and not os.environ.get("MEMSKILLS_MODEL")
    ):
        model = ask_for_engine()
    if model and save_settings(layout, model=model, api_base=os.environ.get("MEMSKILLS_API_BASE", "")):
        changes.append(f"Chose the engine {model}")
    if share and not (layout.state / "share").exists():
        touch(layout.state / "share")
        changes.append("Memory files that the repository tracks are now loaded. They are never written to.")
    save_settings(layout, hosts=sorted({*names, *saved_settings(layout).get("hosts", [])}))
    # Where Python is told to write no bytecode, every hook would compile the package anew.
    compileall.compile_dir(Path(__file__).parent.parent, quiet=2)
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
        save_settings(layout, hosts=[])
        say(f"The memory is kept in {layout.skills}, and its history in {layout.state}.", "dim")


@click.command()
def pause() -> None:
    """Record nothing, and call no model, until `resume`. What is already known still loads.

    \b
    Example:
      memskills pause
    """
    open_memory().pause()
    say("Paused. Nothing said from now on is recorded, until `memskills resume`.")


@click.command()
def resume() -> None:
    """Start recording again.

    \b
    Example:
      memskills resume
    """
    open_memory().resume()
    say("Recording again.")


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
