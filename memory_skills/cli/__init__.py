"""The command line. Each command parses, calls `Memory` and prints."""

import errno
import io
import sys

import click

from memory_skills import __version__
from memory_skills.cli import demo, doctor, exchange, importing, reading, review, serving, setup, writing
from memory_skills.errors import MemskillsError
from memory_skills.text.plain import visible

_SANDBOX_ADVICE = (
    " In an agent's sandbox, write through the memskills MCP tools (save_memory), which run outside it;"
    " the user registers them with `memskills init --mcp`."
)


class _Commands(click.Group):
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


for module in (setup, demo, importing, writing, review, reading, exchange, serving, doctor):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            cli.add_command(command)
