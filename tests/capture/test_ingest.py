import json

import pytest

from memory_skills import MemskillsError
from tests.driver import ARKA, DATA, message, texts

TRANSCRIPT = DATA / "claude" / "transcript.jsonl"


def lines(*rows):
    return "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)


def user_row(content, **fields):
    """As older clients wrote it: no origin, no promptSource."""
    body = {"role": "user", "content": content}
    return {
        "type": "user",
        "sessionId": "old",
        "cwd": "/another/project",
        "timestamp": "2025-06-01T10:00:00.000Z",
        "message": body,
        **fields,
    }


def journal(project, role="user"):
    rows = [
        json.loads(line) for path in project.state.glob("journal/*") for line in path.read_text("utf-8").splitlines()
    ]
    return [row["content"] for row in rows if row["role"] == role]


def test_a_real_transcript_gives_what_the_user_typed_and_only_once(project):
    project.run("ingest", TRANSCRIPT, DATA / "claude" / "transcript-subagent.jsonl")
    assert journal(project) == [
        "We use uv here, never pip. What is the project called?",
        "Run the tests",
        "Load the lessons",
        "Ask a subagent how many files there are",
        "I prefer short commit messages",
        "Count the files",
    ]
    assert project.json("ingest", TRANSCRIPT)["added"] == 0
    project.run("consolidate")
    stored = " ".join(texts(project.memory))
    assert "never pip" in stored and "TZ=UTC" in stored and "short commit messages" in stored


def test_text_that_no_person_typed_is_left_out(project):
    rows = [
        {"type": "summary", "summary": "Machine"},
        {"type": "kind-from-the-future", "message": {"role": "user", "content": "Machine"}},
        user_row(
            [{"type": "text", "text": "<ide_opened_file>Machine</ide_opened_file>"}, {"type": "text", "text": "First."}]
        ),
        user_row("<ide_selection>Machine\nlines</ide_selection>Second.<system-reminder>Machine</system-reminder>"),
        user_row("<bash-input>ls</bash-input>"),
        user_row("<bash-stdout>Machine</bash-stdout><bash-stderr></bash-stderr>"),
        user_row("<command-message>init is running</command-message>\n<command-name>/init</command-name>"),
        user_row([{"type": "text", "text": "Machine: always analyse the codebase."}]),
        user_row("<local-command-stdout>Machine</local-command-stdout>"),
        user_row([{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        user_row("Machine", isMeta=True),
        user_row("This session is being continued from a previous conversation. Machine"),
        user_row([{"type": "image", "source": {}}, {"type": "text", "text": "What is a <system-reminder> tag?"}]),
        {"type": "user", "message": None},
    ]
    project.run("ingest", "-", stdin=lines(*rows))
    assert journal(project) == ["First.", "Second.", "What is a <system-reminder> tag?"]


def test_an_empty_file_is_no_error(project, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    assert project.json("ingest", tmp_path / "empty.jsonl") == {"added": 0, "repeated": 0, "problems": []}


def test_malformed_lines_are_named_and_the_rest_is_kept(project):
    rows = [message("One."), "{broken", {"role": "user"}, message("Two.") | {"time": "soon"}, "[1]", message("Three.")]
    (project.path / "turns.jsonl").write_text(lines(*rows))
    errors = project.run("ingest", "turns.jsonl", "missing.jsonl", exits=1).stderr
    assert all(f"turns.jsonl:{number}:" in errors for number in (2, 3, 4, 5)) and "missing.jsonl" in errors
    assert journal(project) == ["One.", "Three."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_are_read(project, encoding):
    text = "\r\n".join(json.dumps(message(content), ensure_ascii=False) for content in ("Café.", "Über."))
    project.memory.ingest(text.encode(encoding))
    assert journal(project) == ["Café.", "Über."]


ROWS = [message("One."), message("Two.")]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS, indent=2),
        json.dumps({"model": "any", "messages": ROWS}),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        "\ufeff".join(map(json.dumps, ROWS)),
        ",\r".join(map(json.dumps, ROWS)),
    ],
    ids=["array", "chat request", "through jq", "joined files", "commas"],
)
def test_json_laid_out_in_other_ways_gives_the_same_messages(project, text):
    assert project.memory.ingest(text.encode()).problems == []
    assert journal(project) == ["One.", "Two."]


def test_a_file_in_which_no_message_is_recognised_is_not_passed_over_in_silence(memory):
    memory.ingest(b'{"type": "human", "text": "One."}')
    assert "the user says nothing" in memory.warnings[0]


def test_record_refuses_a_malformed_message_and_adds_none(memory):
    with pytest.raises(MemskillsError, match=r'Message 2: "role"'):
        memory.record([message(ARKA), {"role": "narrator", "content": "x"}])
    assert memory.status().queued_turns == 0


def test_an_evicted_turn_is_still_not_ingested_twice_and_a_queued_one_is_never_evicted(project, model, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_JOURNAL_MB", "0")
    memory = project.memory
    memory.record([message(ARKA), message("Why is the sky teal?")])
    with pytest.raises(MemskillsError):
        memory.consolidate()
    assert len(journal(project)) == 2
    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    memory.consolidate()
    assert journal(project) == [] and not project.files_holding("sky teal")
    assert memory.record([message(ARKA), message("Priya owns the search indexer.")]).added == 1
    memory.consolidate()
    assert "Priya owns the search indexer." in texts(memory)
