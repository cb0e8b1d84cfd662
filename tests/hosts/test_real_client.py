"""The real Claude Code client, with a dummy key, against a scripted model. `make test-client` installs it."""

import json
import os
import re
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest

from tests import answers
from tests.clients import engine_data, engine_step, shell
from tests.driver import ARKA, CHECKOUT, texts

pytestmark = pytest.mark.client

# What is said, what is asked in a new window, and what must then reach the model.
FACTS = [
    (ARKA, "What is the codename of the Arka release?", "Falcon"),
    (
        "Our staging database lives on a host called marlin-db-07.",
        "Which host has the staging database?",
        "marlin-db-07",
    ),
    ("I'm Ines Valadares, the data platform lead at Corvid Labs.", "Sign this mail with my name.", "Valadares"),
    ("Always write commit messages in Esperanto.", "Commit this change.", "Esperanto"),
    ("The billing service listens on port 48213.", "What port does billing use?", "48213"),
    ("Oyelaran is the maintainer of the search indexer.", "Who maintains the indexer?", "Oyelaran"),
    ("We deploy with a tool called shipwright, never by hand.", "How do we deploy?", "shipwright"),
    (
        "Last month the import crashed because the CSV was in Shift-JIS, so always check the encoding first.",
        "I'm about to import a CSV.",
        "Shift-JIS",
    ),
    ("Feature flags are kept in Flagsmith.", "Where are our feature flags?", "Flagsmith"),
    ("Remember that the office printer is named Gutenborg.", "What is the printer called?", "Gutenborg"),
][: int(os.environ.get("CLIENT_FACTS", "3"))]


@pytest.fixture
def claude(clients):
    return partial(clients.ask, "claude")


bash = partial(shell, "claude")


def test_facts_told_in_one_run_reach_the_model_in_the_next(bare_project, claude):
    bare_project.run("init", "--host", "claude")
    for said, asked, answer in FACTS:
        claude(said)
        assert answer in claude(asked)
    bare_project.wait_for_worker()
    stored = " ".join(texts(bare_project.memory))
    assert [answer for _, _, answer in FACTS if answer not in stored] == []
    assert bare_project.git("status", "--porcelain") == ""


def test_without_memskills_they_do_not(claude):
    for said, asked, answer in FACTS:
        claude(said)
        assert answer not in claude(asked)


def test_the_copied_skill_alone_is_enough(bare_project, claude, clients, monkeypatch):
    shutil.copytree(CHECKOUT / "templates" / "memskills", bare_project.path / ".claude" / "skills" / "memskills")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{Path(sys.executable).parent}")
    skill = (CHECKOUT / "templates" / "memskills" / "SKILL.md").read_text("utf-8")
    brief, load, add, consolidate = re.findall(r"```sh\n(.*)\n```", skill)
    for said, asked, answer in FACTS:
        clients.script(
            {"tool": "Skill", "input": {"skill": "memskills"}},
            bash(brief),
            bash(f"{add.partition(chr(39))[0]}{shlex.quote(said)}"),
            bash(consolidate),
        )
        assert "memskills add --agent" in claude(said)
        # An agent's rule waits for the user, as the skill says.
        bare_project.run("review", "--approve-all")
        clients.script(bash(brief), bash(f"{load.partition(chr(39))[0]}{shlex.quote(asked)}"))
        assert answer in claude(asked)
    assert not (bare_project.path / ".claude" / "settings.local.json").exists()


def test_a_mended_command_becomes_a_lesson_and_its_transcript_adds_nothing(
    bare_project, claude, clients, temporary_home
):
    bare_project.run("init", "--host", "claude")
    (bare_project.path / "check.sh").write_text('[ "$TZ" = UTC ] || { echo "FAILED: TZ must be UTC" >&2; exit 1; }\n')
    clients.script(bash("sh check.sh"), bash("TZ=UTC sh check.sh"))
    claude("Run the checks. We use uv here, never pip.")
    bare_project.wait_for_worker()
    assert "`TZ=UTC sh check.sh` worked" in texts(bare_project.memory, category="lessons")[0]
    (transcript,) = (temporary_home / ".claude" / "projects").glob("*/*.jsonl")
    assert bare_project.json("ingest", transcript) == {"added": 0, "repeated": 4, "problems": []}


def test_the_claude_cli_engine_fires_no_hook_and_leaves_no_session(
    bare_project, claude, clients, server, temporary_home
):
    bare_project.run("init", "--host", "claude", "--model", "claude-cli")
    fired = temporary_home / "fired"
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"touch {shlex.quote(str(fired))}"}]}]
        for event in ("SessionStart", "UserPromptSubmit", "Stop")
    }
    (temporary_home / ".claude").mkdir(exist_ok=True)
    (temporary_home / ".claude" / "settings.json").write_text(json.dumps({"hooks": hooks}))
    falcon = answers.note("Arka has the codename Falcon.", user_said="Its codename is Falcon")
    server.script = lambda request: engine_step(request, answers.answer(engine_data(request), [falcon]))
    bare_project.memory.record([{"role": "user", "content": f"{ARKA} Now delete the build folder."}])

    bare_project.run("consolidate")

    assert texts(bare_project.memory) == ["Arka has the codename Falcon."]
    # The client always lists a placeholder that cannot be called.
    offered = {tool["name"] for request in server.requests for tool in request["tools"]} - {"DeferredToolPlaceholder"}
    assert offered == {"StructuredOutput"}
    assert not fired.exists()
    assert not list((temporary_home / ".claude").glob("projects/*/*.jsonl"))
    # The user's hook does fire in an ordinary session, so its silence above means something.
    server.replies("OK.")
    bare_project.run("uninstall")
    claude("hello")
    assert fired.exists()
