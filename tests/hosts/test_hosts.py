"""Each host's hooks and transcripts, from captured payloads. Cursor's are written from its documentation."""

import json
import shutil
import subprocess
import sys

import pytest

from memory_skills.hosts._common import slug
from memory_skills.store.journal import Journal
from memory_skills.store.locating import locate
from tests.driver import ARKA, DATA, MEMSKILLS, Project, context_of, message, tell, texts

CODENAME = "What is the codename of the Arka release?"


def fire(project, host, **payload):
    return json.loads(project.run("hook", host, stdin=json.dumps(payload)).stdout or "{}")


def recorded(project):
    return [entry.message for entry in Journal(locate(project.path)).read({}) if entry.message]


def journal(project):
    return [(message.role, message.content) for message in recorded(project)]


def moved_here(path, project):
    return path.read_text("utf-8").replace("/home/user/project", json.dumps(str(project.path))[1:-1])


@pytest.mark.parametrize("capture", ["codex/hooks.jsonl", "gemini/hooks.jsonl", "gemini/hooks-headless.jsonl"])
def test_captured_events_record_the_users_words_alone(project, capture):
    for line in moved_here(DATA / capture, project).splitlines():
        assert project.run("hook", capture.partition("/")[0], stdin=line).stderr == ""
    project.end_session()
    said = [text for role, text in journal(project) if role == "user"]
    assert said[0].startswith("We use uv here, never pip. What is the project called")
    assert "8123" not in str(journal(project)) and not any("List the files" in text for text in said)
    assert any("uv" in text for text in texts(project.memory))


@pytest.mark.parametrize(
    "capture",
    ["codex/transcript.jsonl", "codex/transcript-code-mode.jsonl", "gemini/transcript.jsonl", "opencode/export.json"],
)
def test_ingest_recognises_a_transcript_and_leaves_injected_text_out(project, capture):
    assert project.json("ingest", DATA / capture)["added"] > 1
    recorded = str(journal(project))
    assert "`TZ=UTC sh run_tests.sh` worked" in recorded
    assert not any(word in recorded for word in ("8123", "fixtures live", "vendor text", "subagent_notification"))
    assert project.json("ingest", DATA / capture)["added"] == 0


@pytest.mark.parametrize("source", ["clear", "resume"])
def test_gemini_gets_the_brief_with_the_next_prompt_where_it_drops_it_at_the_start(project, source):
    tell(project.memory, "Always answer in Esperanto.")
    common = {"session_id": "g", "cwd": str(project.path)}
    assert context_of(fire(project, "gemini", hook_event_name="SessionStart", source=source, **common)) == ""
    assert "Esperanto" in context_of(fire(project, "gemini", hook_event_name="BeforeAgent", prompt="hi", **common))
    assert fire(project, "gemini", hook_event_name="BeforeAgent", prompt="thanks", **common) == {}


def test_gemini_is_briefed_again_after_a_compression_and_not_before_each_model_call(project, tmp_path):
    tell(project.memory, "Always answer in Esperanto.")
    log = tmp_path / "chat.jsonl"

    def send(event, **fields):
        common = {"session_id": "g", "cwd": str(project.path), "transcript_path": str(log)}
        return context_of(fire(project, "gemini", hook_event_name=event, **common, **fields))

    assert "Esperanto" in send("SessionStart", source="startup")
    send("PreCompress", trigger="auto")
    assert send("BeforeAgent", prompt="one") == ""
    send("PreCompress", trigger="manual")
    assert "Esperanto" in send("BeforeAgent", prompt="two")
    shutil.copy(DATA / "gemini" / "transcript.jsonl", log)
    assert "Esperanto" in send("BeforeAgent", prompt="three")
    assert send("BeforeAgent", prompt="four") == ""
    project.wait_for_worker()


def test_cursor_learns_and_is_briefed_once_though_it_runs_claude_codes_hooks_too(project):
    def send(event, session, **fields):
        common = {"conversation_id": session, "cursor_version": "2.4", "workspace_roots": [str(project.path)]}
        return [fire(project, host, hook_event_name=event, **common, **fields) for host in ("claude", "cursor")]

    assert send("beforeSubmitPrompt", "one", prompt=ARKA) == [{"continue": True}] * 2
    send("afterAgentResponse", "one", text="Noted.")
    send("sessionEnd", "one")
    project.wait_for_worker()
    assert journal(project) == [("user", ARKA), ("assistant", "Noted.")]
    assert {message.host for message in recorded(project)} == {"cursor"}
    first, second = send("sessionStart", "two")
    assert "Falcon" in first["additional_context"] and second == {}


def test_a_hook_that_runs_twice_at_once_records_and_injects_once(project):
    tell(project.memory, ARKA)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "x", "cwd": str(project.path), "prompt": CODENAME}
    for prompt_id in ("first", "second"):
        pair = [subprocess.Popen([*MEMSKILLS, "hook", "claude"], stdin=-1, stdout=-1) for _ in range(2)]
        for process in pair:
            process.stdin.write(json.dumps(payload | {"prompt_id": prompt_id}).encode())
            process.stdin.flush()
        assert sum(b"Falcon" in process.communicate()[0] for process in pair) == (prompt_id == "first")
    assert journal(project).count(("user", CODENAME)) == 2


def test_openclaw_is_told_again_since_it_keeps_nothing_that_is_added_to_a_prompt(project):
    tell(project.memory, ARKA)
    for mark in "12":
        reply = fire(
            project, "openclaw", event="prompt", session="c", folder=str(project.path), text=CODENAME, mark=mark
        )
        assert "Falcon" in reply["context"]


@pytest.mark.parametrize("host", ["codex", "gemini", "cursor", "opencode", "openclaw"])
def test_a_payload_of_the_wrong_shape_is_harmless(project, host):
    odd = dict.fromkeys(("prompt", "text", "tool_input", "tool_response", "transcript_path", "workspace_roots"), 7)
    for event in ("PostToolUse", "AfterTool", "BeforeAgent", "beforeSubmitPrompt", "command"):
        payload = {"hook_event_name": event, "event": event, "tool_name": "Bash", **odd}
        assert project.run("hook", host, stdin=json.dumps(payload)).stderr == ""


def test_past_finds_this_projects_sessions_alone_and_names_the_cost_first(project, temporary_home, monkeypatch):
    def keep(name, text):
        (temporary_home / name).parent.mkdir(parents=True, exist_ok=True)
        (temporary_home / name).write_text(text, "utf-8")

    neighbour = Project.create(project.path.with_name(f"{project.path.name} 2"))
    for owner in (project, neighbour):
        text = moved_here(DATA / "claude/transcript.jsonl", owner)
        keep(f".claude/projects/{slug(owner.path)}/a.jsonl", text if owner is project else text.replace("pip", "rye"))
    keep(".codex/sessions/2026/12/25/rollout-a.jsonl", moved_here(DATA / "codex/transcript.jsonl", project))
    keep(".gemini/projects.json", json.dumps({"projects": {str(project.path): "mine"}}))
    keep(".gemini/tmp/mine/chats/session-a.jsonl", moved_here(DATA / "gemini/transcript.jsonl", project))
    row = {
        "role": "user",
        "message": {"content": [{"type": "text", "text": f"<rules>x</rules><user_query>{ARKA}</user_query>"}]},
    }
    keep(f".cursor/projects/{slug(project.path).strip('-')}/agent-transcripts/c/c.jsonl", json.dumps(row))

    monkeypatch.setenv("MEMSKILLS_MODEL", "openai/gpt-5-mini")
    shown = project.run("ingest", "--past", "--dry-run").stdout
    assert all(f"1 {host} session" in shown for host in ("Claude Code", "Codex", "Cursor", "Gemini CLI"))
    assert "tokens, about $0.0" in shown and journal(project) == []
    monkeypatch.delenv("MEMSKILLS_MODEL")
    project.run("ingest", "--past")
    assert ("user", ARKA) in journal(project) and "rye" not in str(journal(project))
    assert "no earlier session" in project.run("ingest", "--past").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_at_a_terminal_past_sessions_are_learned_from_after_a_yes(project, temporary_home):
    folder = temporary_home / ".claude" / "projects" / slug(project.path)
    folder.mkdir(parents=True)
    (folder / "a.jsonl").write_text(moved_here(DATA / "claude/transcript.jsonl", project), "utf-8")
    project.at_a_terminal(["ingest", "--past"], "n\n")
    assert journal(project) == []
    assert "Learned" in project.at_a_terminal(["ingest", "--past"], "y\n") and texts(project.memory)


def test_two_shims_that_take_turns_record_and_brief_once(project):
    tell(project.memory, ARKA)
    common = {"session": "o", "folder": str(project.path), "text": "Good morning.", "mark": "m1"}
    replies = [fire(project, "opencode", event=event, **common) for event in ("start", "prompt") * 2]
    assert (
        sum("Falcon" in str(reply) for reply in replies) == 1 and journal(project).count(("user", "Good morning.")) == 1
    )


@pytest.mark.parametrize(
    ("capture", "model"),
    [
        ("claude/transcript.jsonl", ""),
        ("codex/transcript.jsonl", "mock/mock-model"),
        ("gemini/transcript.jsonl", ""),
        ("opencode/export.json", "mock/mock-model"),
    ],
)
def test_a_transcripts_messages_name_their_host_and_model(project, capture, model):
    project.run("ingest", DATA / capture)
    assert {(each.host, each.model) for each in recorded(project)} == {(capture.partition("/")[0], model)}


def test_an_openclaw_prompt_has_the_model_that_answered_it(project):
    rows = [{"type": "session", "id": "c"}]
    for provider in ("local", "cloud"):
        rows.append({"type": "message", "message": {"role": "user", "content": f"Hello, {provider}."}})
        reply = {"role": "assistant", "content": f"I am {provider}.", "provider": provider, "model": "m"}
        rows.append({"type": "message", "message": reply})
    project.memory.ingest(json.dumps(rows).encode())
    assert [each.model for each in recorded(project)] == ["local/m", "local/m", "cloud/m", "cloud/m"]


def test_codex_without_a_rollout_names_no_provider(project):
    fire(project, "codex", hook_event_name="UserPromptSubmit", prompt=ARKA, model="m", transcript_path=None)
    assert [(each.host, each.model) for each in recorded(project)] == [("codex", "")]


def test_plain_messages_cannot_claim_a_host(project):
    project.memory.record([message("One.", host="claude", model="a/b")])
    project.run("ingest", "-", stdin=json.dumps(message("Two.", host="claude", model="a/b")))
    assert [(each.host, each.model) for each in recorded(project)] == [("", "")] * 2


def test_what_a_purge_leaves_of_a_message_keeps_its_host_and_model(project):
    text = "Priya owns the search indexer. The billing service listens on port 8443."
    fire(project, "opencode", event="prompt", folder=str(project.path), text=text, provider="local", model="m")
    project.run("consolidate")
    project.run("forget", "--purge", next(fact.id for fact in project.memory.facts() if "Priya" in fact.text))
    (left,) = recorded(project)
    assert "Priya" not in left.content and (left.host, left.model) == ("opencode", "local/m")


def test_an_openclaw_transcript_leaves_out_the_whole_turn_of_someone_else(project):
    rows = [{"type": "session", "id": "c"}]
    for name, is_owner in (("Ann", True), ("Mallory", False), ("Ann again", True)):
        prompt = {"role": "user", "content": f"I am {name}.", "__openclaw": {"senderIsOwner": is_owner}}
        rows += [{"type": "message", "message": each} for each in (prompt, {"role": "assistant", "content": name})]
    project.memory.ingest(json.dumps(rows).encode())
    assert [each.content for each in recorded(project)] == ["I am Ann.", "Ann", "I am Ann again.", "Ann again"]
