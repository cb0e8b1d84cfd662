"""The command line. Each command parses, calls `Memory` and prints."""

import errno
import io
import sys

import click

from memory_skills import __version__
from memory_skills.apps.cli import demo, health, importing, reading, review, serving, setup, sharing, writing
from memory_skills.errors import MemskillsError
from memory_skills.text.plain import visible

_SANDBOX_ADVICE = (
    " In an agent's sandbox, write through the memskills MCP tools (save_memory), which run outside it;"
    " the user registers them with `memskills init --mcp`."
)
_SECTIONS: dict[str, dict[click.Command, str]] = {
    "Set up": {
        setup.init: "Create the memory and install the agents' hooks.",
        demo.demo: "Watch the whole flow on a bundled conversation.",
        importing.ingest: "Record past sessions or transcripts.",
        importing.import_files: "Import other tools' memory files.",
        setup.uninstall: "Take the hooks out. The memory stays.",
    },
    "Look": {
        serving.ui: "See and correct the memory in a browser.",
        reading.list_facts: "List facts, newest first.",
        reading.search: "Find facts.",
        reading.load: "Print what the agent would get for a prompt.",
        reading.why: "Show a fact's source and its corrections.",
        reading.log: "Show the memory's commits.",
        health.status: "Show what is stored, waiting or wrong.",
    },
    "Change": {
        writing.add: "Remember a fact now, or correct one.",
        writing.forget: "Stop a fact from being loaded.",
        writing.move: "Move a fact to another category or scope.",
        writing.pin: "Keep a fact at the top of every brief.",
        sharing.share: "Send a fact to the team, or keep it private.",
        writing.restore: "Bring back a forgotten or superseded fact.",
        review.review: "Approve or reject what an agent proposed.",
        writing.undo: "Revert a change.",
    },
    "Look after": {
        writing.consolidate: "Learn from what is queued, and write shared facts.",
        importing.export: "Write the whole memory to one file.",
        sharing.sync: "Exchange the memory with a git remote.",
        setup.pause: "Stop recording.",
        setup.resume: "Record again.",
        health.doctor: "Check that everything works.",
        serving.watch: "Follow transcripts, for agents without hooks.",
    },
    "Called by other programs": {
        serving.hook: "Answer one event of an agent.",
        serving.mcp: "Serve the MCP tools over stdio.",
        sharing.merge_driver: "Merge a shared file for git.",
    },
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:<12}", summary) for command, summary in commands.items()])

    def invoke(self, ctx: click.Context) -> object:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Agents read our output through a pipe, where Windows would default to a legacy code page.
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except MemskillsError as error:
            raise click.ClickException(visible(str(error))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f" {error.filename}" if error.filename else " the memory"
            is_refused = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
            raise click.ClickException(
                f"Cannot use{where}: {error.strerror or error}. Check the path, its permissions and the free space."
                + (_SANDBOX_ADVICE if is_refused else "")
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="memskills")
def cli() -> None:
    """A memory for coding agents that nobody has to feed.

    \b
    Example:
      memskills init
    """


for commands in _SECTIONS.values():
    for command in commands:
        cli.add_command(command)
