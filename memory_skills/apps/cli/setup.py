"""Commands that set memskills up and take it out: init, uninstall, pause, resume."""

import os
from pathlib import Path

import click

from memory_skills.apps.cli.engine_choice import ask_for_engine, describe_engine
from memory_skills.apps.cli.output import is_interactive, open_memory, say, warn
from memory_skills.apps.cli.sharing import agrees_to_share
from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install import agents
from memory_skills.hosts.install.skill_links import add_pointer, has_pointer
from memory_skills.memory import Memory
from memory_skills.project import setup
from memory_skills.project.opening import find_memory, init_project
from memory_skills.store.filenames import SKILL_FOLDERS, TEAM_FOLDERS
from memory_skills.store.files import write_atomically
from memory_skills.store.layout import Layout, home, user_layout
from memory_skills.store.locating import own_layout
from memory_skills.store.settings import read_settings, save_settings, saved_settings
from memory_skills.store.store import Store

_SHARE_QUESTION = "Should the repository track knowledge and lessons, so that your team shares them?"
_USER_QUESTION = "Also set up for all your projects, so that who you are and how you like to work follow you?"
_POINTER_QUESTION = "Codex shows its model no skill descriptions. Add a pointer to the memory to AGENTS.md?"


@click.command()
@click.option(
    "--host", "host_names", multiple=True, type=click.Choice(HOSTS), help="The agent to set up. Default: those found."
)
@click.option(
    "--model",
    help="The engine: auto (a light model on each agent's own login), offline, claude-cli, or a litellm model name.",
)
@click.option("--user", "for_user", is_flag=True, help="Set up once, for all your projects.")
@click.option("--mcp", is_flag=True, help="Also register the MCP server.")
@click.option("--pointer", is_flag=True, help="Point to the memory in AGENTS.md, for agents without hooks.")
@click.option("--share", is_flag=True, help="Let the repository track knowledge and lessons, and load what it tracks.")
@click.option("--share-all", is_flag=True, help="The same for identity and preferences too.")
@click.option("--from", "former", type=click.Path(path_type=Path), help="Attach the memory of this former folder.")
def init(
    host_names: tuple[str, ...],
    model: str | None,
    for_user: bool,
    mcp: bool,
    pointer: bool,
    share: bool,
    share_all: bool,
    former: Path | None,
) -> None:
    """Create this project's memory and install the agents' hooks.

    \b
    Example:
      memskills init --host claude --model auto
    """
    if for_user and (share or share_all or pointer or former):
        raise click.UsageError("--share, --pointer and --from are for one project. Run them there, without --user.")
    find_memory(Path())  # follows a rename
    layout = user_layout() if for_user else own_layout(Path())
    names = [name for name in HOSTS if name in host_names] or setup.found_hosts(layout)
    for name in names:
        agents.check(host_named(name), layout, mcp=mcp)
    is_first = not layout.exists()
    folders = list(SKILL_FOLDERS[1:] if share_all else TEAM_FOLDERS if share else ())
    changes = _create(layout, former, is_quiet=bool(folders)) + _choose_engine(layout, model)
    asks = is_first and not for_user and is_interactive()
    if asks and layout.git_dir and not folders and click.confirm(_SHARE_QUESTION):
        folders = list(TEAM_FOLDERS)
    categories = [folder.removeprefix("memory-") for folder in folders if folder not in layout.reread().shared]
    if categories and layout.git_dir and not agrees_to_share(Memory.open(), categories):
        folders = []
        say("Nothing was shared.", "yellow")
    changes += setup.share(layout, folders)
    changes += (hooked := setup.set_up_hosts(layout, names, mcp))
    if asks and _claim_first_offer() and click.confirm(_USER_QUESTION):
        changes += _create(user_layout()) + setup.set_up_hosts(user_layout(), names, mcp)
    offers_pointer = "codex" in names and not for_user and not has_pointer(layout.checkout)
    if pointer or (offers_pointer and changes and is_interactive() and click.confirm(_POINTER_QUESTION)):
        changes += add_pointer(layout.checkout)
    say("\n".join(changes) or "Already set up; nothing changed.")
    say(describe_engine(read_settings(layout)), "dim")
    if offers_pointer and not has_pointer(layout.checkout):
        say("Without hooks, Codex needs a pointer in AGENTS.md to find the memory: memskills init --pointer", "dim")
    if hooked or not names:
        _say_next_steps(names)


def _claim_first_offer() -> bool:
    """The user store is offered once, whatever the answer."""
    marker = home() / "offered-user-store"
    if user_layout().exists() or marker.exists():
        return False
    write_atomically(marker, b"")
    return True


def _create(layout: Layout, former: Path | None = None, *, is_quiet: bool = False) -> list[str]:
    is_new, is_users = not layout.exists(), layout.is_user_store
    store = Store(layout) if is_users else init_project(Path(), former)
    store.create()
    for warning in [] if is_quiet else store.warnings:
        warn(warning)
    if former:
        return [f"Attached the memory of {former}"]
    if not is_new:
        return []
    return [f"Created the memory in {store.layout.skills}", *(setup.fill_user_store(Path()) if is_users else [])]


def _choose_engine(layout: Layout, model: str | None) -> list[str]:
    is_chosen = "model" in saved_settings(user_layout()) | saved_settings(layout) or os.environ.get("MEMSKILLS_MODEL")
    model = ask_for_engine() if model is None and is_interactive() and not is_chosen else model
    is_changed = model and save_settings(layout, model=model, api_base=os.environ.get("MEMSKILLS_API_BASE", ""))
    return [f"Chose the engine {model}"] if is_changed else []


def _say_next_steps(names: list[str]) -> None:
    hosts = [host_named(name) for name in names]
    for host in (host for host in hosts if host.ADVICE):
        say(f"{host.TITLE}: {host.ADVICE}", "yellow")
    if hosts:
        say(f"Start a new {' or '.join(host.TITLE for host in hosts)} session and work as usual.", "bold green")
        say("To start with what you have already said or written: memskills ingest --past, memskills import", "dim")
    else:
        say("No agent was found, so no hooks were installed. Name one: memskills init --host claude", "yellow")


@click.command()
@click.option("--project", "only_project", is_flag=True, help="Only from this project.")
@click.option("--user", "only_user", is_flag=True, help="Only what `init --user` set up.")
def uninstall(only_project: bool, only_user: bool) -> None:
    """Take out the hooks, MCP entries and skill links: this project's, and those of `init --user`. The memory stays.

    \b
    Example:
      memskills uninstall
    """
    layouts = [find_memory(Path()), user_layout()]
    if only_project != only_user:
        layouts = layouts[:1] if only_project else layouts[1:]
    changes = setup.take_out(layouts, user_hooks_stay=only_project)
    say("\n".join(changes) or "No hooks were installed here; nothing changed.")
    for layout in (layout for layout in layouts if layout.exists()):
        say(f"The memory is kept in {layout.skills}, and its history and journal in {layout.state}.", "dim")
    say("Any other project in which you ran `init` keeps its hooks until you run `uninstall` there.", "dim")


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
