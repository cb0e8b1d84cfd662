"""Haiku, through Claude Code."""

import json
import os
import re

from memory_skills.hosts._common import at, folder_from
from memory_skills.hosts.claude import route, user_folder
from memory_skills.learn.model.logins.child import Child
from memory_skills.learn.model.replies import Reply, Request
from memory_skills.store.files import Json, read_json

# Not --bare, which ignores a subscription's login.
_ONE_CALL = ("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--model", "haiku")
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # even without tools, it would attach each file named as @path
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "CLAUDE_CODE_EFFORT_LEVEL": "low",
    "CLAUDE_CODE_MAX_RETRIES": "1",  # one, in which it can renew its login
}


def runs_on(program: str) -> bool:
    return True


def reaches(provider: str) -> bool:
    """`provider` is the route that the session took. The call would take that of this process and the user."""
    variables = dict(os.environ)
    # Each overrides what is before it.
    for path in (folder_from("CLAUDE_CONFIG_DIR", "") / ".claude.json", user_folder() / "settings.json"):
        variables |= {name: str(value) for name, value in at(read_json(path), "env").items()}
    return provider in ("", route(variables))


def ask(child: Child, provider: str, model: str, request: Request) -> Reply:
    instructions = ["--system-prompt-file", child.file("instructions.md", request.instructions)]
    shape = ["--output-format", "json", "--json-schema", _as_argument(request.schema)]
    printed = child.run([*_ONE_CALL, *instructions, *shape], request.data, _VARIABLES)
    result = _result(printed.output)
    if not result or result.get("is_error"):
        raise child.failure(str(result.get("result") or result.get("errors") or printed.errors or printed.output))
    structured = result.get("structured_output")
    text = str(result.get("result") or "") if structured is None else json.dumps(structured, ensure_ascii=False)
    counts = [count for name, count in at(result, "usage").items() if name.endswith("_tokens")]
    return Reply(text, sum(count for count in counts if isinstance(count, int)), result.get("total_cost_usd"))


def _result(output: str) -> Json:
    try:
        printed = json.loads(output)
    except ValueError:
        return {}
    # With the user's `verbose` setting it prints all messages, and the result last.
    return at(printed[-1] if isinstance(printed, list) and printed else printed)


def _as_argument(schema: Json) -> str:
    """It takes no file for this. One line, without the characters that cmd.exe would act on."""
    return re.sub(r"[&|<>^%!()]", lambda match: f"\\u{ord(match[0]):04x}", json.dumps(schema, separators=(",", ":")))
