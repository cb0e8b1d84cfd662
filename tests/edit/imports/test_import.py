"""Importing documents, notes and other tools' exports."""

import json
from collections import Counter

from memory_skills.hosts._common import slug
from tests.documents import CANARY, GUIDE, NOTE, copies, statuses, write
from tests.driver import ARKA, Project, context_of, tell, texts


def test_a_document_stays_whole_and_its_sections_are_found_with_heading_and_source(project):
    source = write(project, "CLAUDE.md", GUIDE)
    project.run("import", "CLAUDE.md")
    assert copies(project)[0].read_text("utf-8").startswith(GUIDE) and source.read_text("utf-8") == GUIDE
    found = project.json("search", "canary soak")[0]
    assert (found["heading"], found["source"]) == ("Shop › Releasing", "CLAUDE.md") and "--wave 2" in found["text"]
    loaded = project.memory.load("Which port does the ledger use?").text
    assert all(part in loaded for part in ("CLAUDE.md", "Ports", "service | port", "7410"))
    assert project.memory.facts() == [] and project.memory.brief().text == ""
    project.memory.undo()
    assert copies(project) == []


def test_a_host_is_not_sent_what_it_loads_by_itself(project):
    write(project, "CLAUDE.md", GUIDE)
    statuses(project, "CLAUDE.md")
    assert "45 minutes" not in project.prompt(CANARY)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "two", "cwd": str(project.path), "prompt": CANARY}
    assert "45 minutes" in context_of(json.loads(project.run("hook", "codex", stdin=json.dumps(payload)).stdout))


def test_every_file_is_accounted_for_and_a_second_import_adds_only_what_changed(project):
    for number in range(300):
        write(
            project, f"notes/{number % 3}/{number // 3}.md", NOTE.format(number) if number % 2 else f"Rack {number}\n"
        )
    for name, data in {
        "empty.md": b"",
        "logo.png": b"x",
        "zero.md": b"a\0\1",
        "odd.json": b"{",
        "node_modules/a.md": b"a",
    }.items():
        write(project, f"notes/{name}", data)
    first = project.json("import", "notes")
    assert Counter(row["status"] for row in first) == {"imported": 300, "skipped": 5} and all(
        row["detail"] for row in first
    )
    assert len(copies(project)) == len(project.memory.facts("preferences")) == 150
    write(project, "notes/1/0.md", NOTE.format("seven"))
    assert statuses(project, "notes") == {"imported": 1, "unchanged": 299, "skipped": 5}
    assert texts(project.memory, status="superseded") == ["Keep reviews to 1 comments."]
    assert "no such file" in project.run("import", "gone.md", exits=1).stdout


def test_without_a_path_it_lists_what_there_is_and_imports_nothing(bare_project, temporary_home):
    names = ["AGENTS.md", "GEMINI.md", ".cursor/rules/go.mdc", "MEMORY.md", "memory/2026-03-02.md"]
    paths = [write(bare_project, name, f"The kiln in {name} is hot.") for name in names]
    paths.append(write(bare_project, temporary_home / f".claude/projects/{slug(bare_project.path)}/memory/r.md", NOTE))
    assert sorted(row["path"] for row in bare_project.json("import")) == sorted(map(str, paths))
    assert not bare_project.state.exists()
    assert "6 imported" in bare_project.run("import", "--all").stdout
    assert "2026-03-02" in {fact.date for fact in bare_project.memory.search("kiln")}


def test_a_secret_is_masked_and_a_long_document_is_kept_in_parts(project):
    secret = "ghp_" + "a1B2" * 9
    source = write(project, "big.md", (GUIDE * 12 + f"token {secret}\n").encode("utf-16"))
    statuses(project, "big.md")
    parts = [path.read_text("utf-8") for path in copies(project)]
    assert len(parts) > 1 and all(len(part.encode()) < 50_000 and part.count("\n") < 2000 for part in parts)
    assert sum(part.count("Tallinn") for part in parts) == 12 and not project.files_holding(secret)
    assert source.exists() and statuses(project, "big.md") == {"unchanged": 1}


def test_a_mem0_export_keeps_its_dates_and_categories(project):
    row = {"id": "9f", "memory": "Always uses tabs", "created_at": "2025-07-01T10:00:00-07:00", "categories": ["style"]}
    write(project, "mem0.json", json.dumps({"results": [row]}))
    statuses(project, "mem0.json")
    assert [(fact.text, fact.date, fact.tags) for fact in project.memory.facts()] == [
        (row["memory"], "2025-07-01", ("style",))
    ]


def test_list_json_imports_again_without_loss(project, tmp_path):
    tell(project.memory, ARKA, "The Arka release moved to 2 December.")
    project.memory.add("Use <b> & “quotes”; 100%.", "lessons", ["a,b", "c"])
    project.memory.add("Always squash.", agent=True)
    rows = project.json("list", "--status", "all")
    assert {row["status"] for row in rows} == {"active", "pending", "superseded"}
    other = Project.create(tmp_path / "other")
    other.run("import", write(other, "facts.json", json.dumps(rows)))
    assert sorted(map(json.dumps, other.json("list", "--status", "all"))) == sorted(map(json.dumps, rows))


def test_deleted_and_empty_entries_are_skipped_and_counted(project):
    rows = [
        None,
        {"content": "Likes tea", "state": "active"},
        {"content": "Likes gin", "state": "deleted"},
        {"memory": None},
    ]
    (outcome,) = project.memory.import_files(write(project, "open.json", json.dumps({"memories": rows})))
    assert outcome.detail == "1 fact; skipped 2 without text, 1 deleted" and texts(project.memory) == ["Likes tea"]
