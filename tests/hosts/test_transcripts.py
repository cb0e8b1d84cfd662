"""Finding and reading each host's transcripts."""

import json
import sys

import pytest

from memory_skills.hosts import codex
from memory_skills.hosts._common import slug
from tests.driver import ARKA, DATA, Project, texts
from tests.recording import journal, moved_here, recorded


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


def test_an_openclaw_transcript_leaves_out_the_whole_turn_of_someone_else(project):
    rows = [{"type": "session", "id": "c"}]
    for name, is_owner in (("Ann", True), ("Mallory", False), ("Ann again", True)):
        prompt = {"role": "user", "content": f"I am {name}.", "__openclaw": {"senderIsOwner": is_owner}}
        rows += [{"type": "message", "message": each} for each in (prompt, {"role": "assistant", "content": name})]
    project.memory.ingest(json.dumps(rows).encode())
    assert [each.content for each in recorded(project)] == ["I am Ann.", "Ann", "I am Ann again.", "Ann again"]


def test_a_session_of_codex_0_140_is_read_with_what_a_later_version_added(project):
    old, new = ((DATA / "codex" / name).read_bytes() for name in ("transcript-0.140.jsonl", "transcript.jsonl"))
    project.memory.ingest(old)
    before = journal(project)
    assert [text for role, text in before if role == "user"] == [ARKA] and ("assistant", "Done.") in before
    assert "`TZ=UTC sh run_tests.sh` worked" in str(before)

    def events(data):
        return [(e.kind, e.text) for e in codex.read_transcript([json.loads(line) for line in data.splitlines()])]

    assert events(old + new) == events(old) + events(new)


def test_past_reads_codexs_archive_and_watch_takes_archiving_for_no_news(project, temporary_home):
    session, archived = (
        temporary_home / ".codex" / name / "rollout-a.jsonl" for name in ("sessions", "archived_sessions")
    )
    for path in (session, archived):
        path.parent.mkdir(parents=True)
    session.write_text(moved_here(DATA / "codex/transcript-0.140.jsonl", project), "utf-8")
    follower = project.memory.follower(print)
    session.rename(archived)
    follower.look()
    assert journal(project) == []
    project.run("ingest", "--past")
    assert ("user", ARKA) in journal(project)
