"""One call to a light model through the user's Claude Code login: no hooks, no tools, no saved session."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile

from memory_skills.errors import EngineError
from memory_skills.learn.model.call import Reply
from memory_skills.store.files import Json
from memory_skills.store.settings import Settings
from memory_skills.text.plain import one_line, shorten

_ONE_SHOT = ("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--model", "haiku")


def ask_claude(settings: Settings, instructions: str, data: str, schema: Json) -> Reply:
    program = shutil.which("claude")
    if program is None:
        raise EngineError("The claude command is not on PATH. Install Claude Code, or choose another engine.")
    command = [program, *_ONE_SHOT, "--output-format", "json", "--system-prompt", instructions]
    output, errors = _run([*command, "--json-schema", json.dumps(schema)], data, settings.timeout)
    try:
        result = json.loads(output)
    except ValueError:
        result = None
    if not isinstance(result, dict) or result.get("is_error"):
        cause = result.get("result") if isinstance(result, dict) else errors or output
        raise EngineError(f"claude failed: {shorten(one_line(str(cause or 'it printed nothing')), 300)}")
    usage, structured = result.get("usage") or {}, result.get("structured_output")
    tokens = sum(count for name, count in usage.items() if name.endswith("_tokens") and isinstance(count, int))
    return Reply(json.dumps(structured) if structured is not None else str(result.get("result") or ""), tokens)


def _run(command: list[str], data: str, timeout: float) -> tuple[str, str]:
    environment = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
    # Even without tools, claude would attach each file that the text names as @path.
    environment |= {"MEMSKILLS_DISABLE": "1", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    pipe = subprocess.PIPE
    # An empty folder, so that no project's settings or .env apply.
    with (
        tempfile.TemporaryDirectory(prefix="memskills-") as folder,
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
        ) as process,
    ):
        try:
            output, errors = process.communicate(data.encode(), timeout)
        except BaseException as error:
            _kill_with_children(process.pid)
            if isinstance(error, subprocess.TimeoutExpired):
                raise EngineError(f"claude timed out after {timeout:g} seconds (MEMSKILLS_TIMEOUT).") from None
            raise
    return output.decode("utf-8", "replace"), errors.decode("utf-8", "replace")


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        os.killpg(pid, signal.SIGKILL)
