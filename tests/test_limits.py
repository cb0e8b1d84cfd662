"""Past a limit, a command refuses and names it, and a hook lets the prompt through."""

import json
import random
import subprocess
import sys

import pytest

from memory_skills import MemskillsError
from memory_skills.capture.transcripts import MAX_DEPTH, MAX_FILE_BYTES
from memory_skills.hook.run import MAX_PAYLOAD_BYTES
from memory_skills.learn import apply
from memory_skills.store.facts import MAX_FACT_CHARS, MAX_TAG_CHARS, MAX_TAGS
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS
from tests.driver import CHECKOUT, MEMSKILLS, message, tell, texts

QUAY = "Quay runs on port 7100."


def test_the_docs_state_each_limit():
    page = (CHECKOUT / "docs" / "limits.md").read_text("utf-8")
    counts = (MAX_FACT_CHARS, MAX_TAGS, MAX_TAG_CHARS, MAX_MESSAGE_CHARS, MAX_DEPTH, apply.MAX_FACTS)
    assert all(f" {limit:,} " in page for limit in counts)
    assert all(f" {limit // 10**6} MB" in page for limit in (MAX_FILE_BYTES, MAX_PAYLOAD_BYTES))


def test_a_fact_at_the_limit_is_kept_whole_and_a_longer_one_is_refused(project):
    text = ("Quay " * 1000)[: MAX_FACT_CHARS - 1] + "."
    project.memory.add(text)
    assert "at most 4,000 characters" in project.run("add", "-", stdin=text + ".", exits=1).stderr
    assert texts(project.memory) == [text]


@pytest.mark.parametrize("tags", [[f"tag{number}" for number in range(MAX_TAGS + 1)], ["t" * (MAX_TAG_CHARS + 1)]])
def test_too_many_or_too_long_tags_are_refused(memory, tags):
    with pytest.raises(MemskillsError, match="at most 20 tags of 60 characters"):
        memory.add(QUAY, tags=tags)


def test_a_typed_bullet_past_the_limit_is_kept_and_reported(project):
    with project.skill("lessons").open("a") as file:
        file.write(f"- {'Quay ' * 1000}ends here.\n")
    assert texts(project.memory)[0].endswith("ends here.")
    assert "limit of 4,000 characters" in project.memory.status().problems[0]


def test_a_message_past_the_limit_is_refused(memory):
    with pytest.raises(MemskillsError, match="at most 100,000 characters"):
        memory.record([message("x" * (MAX_MESSAGE_CHARS + 1))])


@pytest.mark.parametrize("depth", [MAX_DEPTH, 200_000])
def test_a_line_nested_too_deeply_is_refused_and_the_rest_is_kept(memory, depth):
    deep = json.dumps(message("Deep.") | {"session": "?"}).replace('"?"', "[" * depth + "]" * depth)
    result = memory.ingest(f"{deep}\n{json.dumps(message(QUAY))}".encode())
    assert (result.added, result.problems) == (1, ["input:1: JSON is nested at most 200 levels deep"])


def test_a_file_past_the_limit_is_refused(project):
    with (project.path / "huge.jsonl").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "huge.jsonl: a file is at most 500 MB" in project.run("ingest", "huge.jsonl", exits=1).stderr


def test_a_full_memory_refuses_new_facts_and_drops_nothing(memory, monkeypatch):
    monkeypatch.setattr(apply, "MAX_FACTS", 1)
    oldest = memory.add(QUAY)
    for act in (
        lambda: memory.add("Billing is in Kotlin."),
        lambda: tell(memory, "Remember that Oona owns the ledger."),
    ):
        with pytest.raises(MemskillsError, match="at most 1 facts"):
            act()
    assert texts(memory) == [QUAY]
    memory.forget(oldest.id)
    memory.consolidate()
    assert texts(memory) == ["Oona owns the ledger."]


def test_a_paste_too_large_for_a_hook_is_left_to_the_worker(project):
    old = project.memory.add("Quay has port 6100 for its metrics.")
    project.memory.add(QUAY)
    project.memory.forget(old.id)
    with project.skill("lessons").open("a") as file:
        file.writelines(f"- Dock{number} is full.\n" for number in range(3100))
    loaded = project.prompt("Which port does Quay run on?")
    assert "7100" in loaded and "6100" not in loaded
    project.wait_for_worker()
    assert "Dock3099" in project.prompt("Is Dock3099 full?", "two")


def prompt_event(text):
    return json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": text}).encode()


def fire(project, data):
    def cap_memory():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    command, cap = [*MEMSKILLS, "hook", "claude"], cap_memory if sys.platform == "linux" else None
    return subprocess.run(command, cwd=project.path, input=data, capture_output=True, preexec_fn=cap, check=True)


@pytest.mark.parametrize(("piece", "size"), [("Port of Quay? ", 20_000_000), ("}", 20_000_000), ("a", 900_000)])
def test_a_huge_prompt_passes_and_the_user_is_told_how_much_was_recorded(project, piece, size):
    project.memory.add(QUAY)
    reply = json.loads(fire(project, prompt_event(piece * (size // len(piece)))).stdout)
    assert "first 100,000 characters" in reply["systemMessage"]
    assert (project.memory.status().queued_turns, project.memory.status().problems) == (1, [])


@pytest.mark.parametrize("size", [0, 1_000_000])
def test_a_hook_given_binary_data_or_nothing_is_silent(project, size):
    result = fire(project, random.Random(1).randbytes(size))
    assert result.stdout == result.stderr == b""


@pytest.mark.parametrize(("opening", "cause"), [(b'"', "at most 64 MB"), (b"[", "nested too deeply")])
def test_an_event_past_a_limit_passes_and_status_names_the_limit(project, opening, cause):
    size = MAX_PAYLOAD_BYTES if opening == b'"' else 0
    result = fire(project, b'{"prompt": ' + opening * (1 if size else 200_000) + b"x" * size + b'"}')
    assert result.stdout == b"" and cause in result.stderr.decode() and cause in project.memory.status().problems[0]
