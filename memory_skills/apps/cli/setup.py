"""Commands that set memskills up and take it out: init, uninstall, pause, resume."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from memory_skills.apps.cli.output import is_interactive, open_memory, say, warn
from memory_skills.apps.cli.sharing import agrees_to_share
from memory_skills.memory import Memory
from memory_skills.values import HOSTS, SKILL_FOLDERS, TEAM_FOLDERS, advice_for, title_of

if TYPE_CHECKING:
    from memory_skills.project.setup import Setup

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
    setup = Memory.find().setup(for_user=for_user)
    names = setup.checked_hosts(host_names, mcp=mcp)
    folders = list(SKILL_FOLDERS[1:] if share_all else TEAM_FOLDERS if share else ())
    changes = _create(setup, former, is_quiet=bool(folders))
    if model := _ask_for_engine(setup) if model is None and is_interactive() else model:
        changes += setup.choose_engine(model)
    asks = setup.is_first and not for_user and is_interactive()
    if asks and setup.has_repository and not folders and click.confirm(_SHARE_QUESTION):
        folders = list(TEAM_FOLDERS)
    changes += _share(setup, folders)
    changes += (hooked := setup.install(names, mcp=mcp))
    if asks and (users := setup.offer_user_store()) and click.confirm(_USER_QUESTION):
        changes += _create(users) + users.install(names, mcp=mcp)
    offers_pointer = "codex" in names and not for_user and not setup.has_pointer()
    if pointer or (offers_pointer and changes and is_interactive() and click.confirm(_POINTER_QUESTION)):
        changes += setup.add_pointer()
    say("\n".join(changes) or "Already set up; nothing changed.")
    say(setup.describe_engine(), "dim")
    if offers_pointer and not setup.has_pointer():
        say("Without hooks, Codex needs a pointer in AGENTS.md to find the memory: memskills init --pointer", "dim")
    if hooked or not names:
        _say_next_steps(names)


def _create(setup: "Setup", former: Path | None = None, *, is_quiet: bool = False) -> list[str]:
    changes = setup.create(former)
    for warning in [] if is_quiet else setup.warnings:
        warn(warning)
    return changes


def _ask_for_engine(setup: "Setup") -> str | None:
    if not (offers := setup.engine_offers()):
        return None
    say("Which engine should take the notes? A light model does it better than the offline engine.\n", "bold")
    for number, offer in enumerate(offers, 1):
        say(f"  {number}. {offer.model}{' (recommended)' if number == 1 else ''}")
        say(f"     Cost: {offer.cost}.\n     Your redacted text {offer.destination}.", "dim")
    say("\nAny other litellm model: memskills init --model NAME", "dim")
    choice: int = click.prompt("Engine", type=click.IntRange(1, len(offers)), default=1)
    return offers[choice - 1].model


def _share(setup: "Setup", folders: list[str]) -> list[str]:
    categories = [folder.removeprefix("memory-") for folder in setup.not_yet_shared(folders)]
    if categories and setup.has_repository and not agrees_to_share(Memory.open(), categories):
        folders = []
        say("Nothing was shared.", "yellow")
    return setup.share(folders)


def _say_next_steps(names: list[str]) -> None:
    for name in filter(advice_for, names):
        say(f"{title_of(name)}: {advice_for(name)}", "yellow")
    if names:
        say(f"Start a new {' or '.join(map(title_of, names))} session and work as usual.", "bold green")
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
    result = Memory.find().uninstall(only_project=only_project, only_user=only_user)
    say("\n".join(result.changes) or "No hooks were installed here; nothing changed.")
    for skills, state in result.kept:
        say(f"The memory is kept in {skills}, and its history and journal in {state}.", "dim")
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
