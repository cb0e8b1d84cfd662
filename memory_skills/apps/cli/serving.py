"""Commands that serve: mcp, watch, ui, hook. Each imports its libraries only when it is called."""

import os
from contextlib import suppress
from pathlib import Path

import click

from memory_skills.apps.cli.output import open_memory, say, warn


@click.command()
@click.option("--project", type=click.Path(path_type=Path), help="Default: the folder in which the agent starts it.")
def mcp(project: Path | None) -> None:
    """Serve the memory to an agent as MCP tools, over stdio.

    \b
    Example:
      memskills mcp
    """
    from memory_skills.apps.mcp_server import build_server

    build_server(project or Path(os.environ.get("CLAUDE_PROJECT_DIR", "")).absolute()).run()


@click.command()
def watch() -> None:
    """Follow hand edits and the agents' transcripts, until interrupted. Hooks do not need it.

    \b
    Example:
      memskills watch
    """
    from memory_skills.apps.watch import Watcher

    with suppress(KeyboardInterrupt):
        Watcher(open_memory(create=True), say).run()


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui(port: int, no_open: bool) -> None:
    """See and correct the memory in a browser, until interrupted.

    \b
    Example:
      memskills ui
    """
    from memory_skills.apps.web.server import Server

    open_memory()
    server = Server(Path.cwd(), port)
    say(server.address)
    warn("The address holds a key to your memory, so keep it to yourself. Ctrl+C stops the server.")
    with suppress(KeyboardInterrupt):
        server.run(open_browser=not no_open)


@click.command()
@click.argument("host")
@click.option("--plugin", is_flag=True, help="Keep a memory even for a project that has had no `init`.")
def hook(host: str, plugin: bool) -> None:
    """What the agent calls, with one JSON event on stdin. Always exits 0.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart"}' | memskills hook claude
    """
    from memory_skills.hook.run import run_hook

    run_hook(host, is_plugin=plugin)
