"""`doctor` and `status` on real breakage."""

import json
import shutil
import sys

import pytest

from memory_skills.hosts import claude
from memory_skills.hosts.install.agents import hook_commands, install
from memory_skills.recall.indexing import index_path
from memory_skills.store.locating import locate
from memory_skills.store.settings import save_settings
from tests.driver import message, tell, texts

QUAY = "Quay runs on port 7100."


@pytest.fixture
def installed(project):
    save_settings(locate(project.path), hosts=["claude"])
    install("claude", locate(project.path))
    return project


def problems(memory, **options):
    return {area: " ".join(found) for area, found in memory.doctor(**options).problems.items() if found}


def test_a_sound_installation_passes_and_the_trial_leaves_no_trace(installed):
    assert "none     hooks: No turn of Claude Code" in (before := installed.run("doctor").stdout)
    assert "ok       hooks" not in before and "No turn of Claude Code" in installed.run("status").stdout
    installed.turn("Is it ready?")
    installed.end_session()
    lines = installed.run("doctor").stdout.splitlines()
    assert lines == [f"ok       {area}" for area in ("files", "index", "git", "hooks: claude", "engine", "queue")]
    assert not installed.files_holding("Zephyr")


@pytest.mark.parametrize(
    ("program", "fault"), [("/gone/memskills", "hook failed"), ("true memskills", "recorded or loaded nothing")]
)
def test_a_hook_that_exits_0_and_does_nothing_is_found_and_reinstalled(installed, program, fault):
    path = installed.path / ".claude" / "settings.local.json"
    sound = path.read_text()
    command = json.dumps(hook_commands(claude, locate(installed.path))["Stop"])
    path.write_text(sound.replace(command, f'"{program} hook claude || exit 0"'))
    report = installed.memory.doctor(fix=True)
    assert fault in report.fixed[0] and "memskills init" in report.fixed[0]
    assert not any(report.problems.values()) and path.read_text() == sound


def test_missing_hooks_are_found_and_only_fix_changes_anything(installed):
    installed.git("clean", "-fdxq")
    output = installed.run("doctor", exits=1).stdout
    assert "no SessionStart hook is installed" in output and "doctor --fix" in output
    assert not (installed.path / ".claude").exists()


def wreck_objects(history):
    shutil.rmtree(history / ".git" / "objects")
    (history / ".git" / "objects").mkdir()


@pytest.mark.parametrize(
    "wreck", [wreck_objects, lambda history: (history / ".git/HEAD").write_text(""), shutil.rmtree]
)
@pytest.mark.skipif(sys.platform == "win32", reason="git's objects are read-only there")
def test_a_damaged_history_stops_no_write_and_is_started_anew(project, wreck):
    memory = project.memory
    memory.add(QUAY)
    wreck(project.state / "history")
    assert "damaged" in problems(memory)["git"]
    memory.add("Oona owns the ledger.")
    assert problems(memory, fix=True) == {} and memory.status().problems == []
    memory.add("Billing is written in Kotlin.")
    memory.undo()
    assert sorted(texts(memory)) == ["Oona owns the ledger.", QUAY]


def test_a_commit_that_fails_is_told_at_the_next_start_and_by_status(project):
    wreck_objects(project.state / "history")
    project.memory.add(QUAY)
    assert "memskills doctor" in project.hook("SessionStart")["systemMessage"]
    assert "A commit failed" in project.memory.status().problems[0]


def test_damage_to_the_index_that_no_query_has_met_is_found_and_mended(project):
    memory = project.memory
    tell(memory, f"Remember that {QUAY}")
    path, key = index_path(locate(project.path)), memory.facts()[0].id.encode()
    head, _, tail = path.read_bytes().rpartition(key)
    path.write_bytes(head + b"x" * len(key) + tail)
    assert "damaged" in problems(memory)["index"]
    assert problems(memory, fix=True) == {} and texts(memory) == [QUAY]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_fix_mends_what_is_safe_and_leaves_the_users_files_alone(project):
    memory, broken = project.memory, "---\nname: [open\n---\n- Сервер в Москве.\n".encode("cp1251")
    memory.record([message(f"Remember that {QUAY}")])
    project.state.chmod(0o755)
    project.skill("identity").write_bytes(broken)
    found = problems(memory)
    assert "chmod 700" in found["files"] and "memskills consolidate" in found["queue"]

    left = problems(memory, fix=True)

    assert left.keys() == {"files"} and "chmod" not in left["files"]
    assert "not valid YAML" in left["files"] and "Save it as UTF-8" in left["files"]
    assert project.skill("identity").read_bytes() == broken and QUAY in texts(memory)


def test_the_engine_is_really_called(memory, model):
    model.replies("bad key", status=401)
    found = problems(memory)["engine"]
    assert "bad key" in found and "--model offline" in found


def test_a_setting_that_stops_the_worker_is_not_silent(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MEMSKILLS_TIMEOUT", "soon")
        project.end_session()
    assert "MEMSKILLS_TIMEOUT" in project.memory.status().problems[0]
    assert "MEMSKILLS_TIMEOUT" in problems(project.memory)["queue"]
    assert problems(project.memory, fix=True) == {}


def test_a_hook_that_keeps_failing_still_records_and_leaves_one_short_report(project):
    (project.cache / "sessions").write_text("a file where the folder should be")
    for _ in range(3):
        project.hook("SessionStart")
    project.prompt("Is it ready?")
    status = project.memory.status()
    assert status.queued_turns == 1 and "A hook failed" in status.problems[0]
    assert (project.cache / "bookkeeping.json").stat().st_size < 1000


def test_doctor_does_not_call_missing_hooks_ok(project):
    assert "none     hooks" in project.run("doctor").stdout


@pytest.mark.parametrize("is_shared", [False, True])
def test_doctor_finds_and_mends_hooks_from_before_files_had_facts(shop, is_shared):
    shop.run("init", "--host", "claude", "--host", "opencode")
    path, shim = shop.path / ".claude/settings.local.json", shop.path / ".opencode/plugins/memskills.js"
    settings, theirs = json.loads(path.read_text()), [{"type": "command", "command": "true"}] * is_shared
    (group,) = settings["hooks"]["PostToolUse"]
    group.update(matcher="Bash|AskUserQuestion", hooks=group["hooks"] + theirs)
    path.write_text(json.dumps(settings))
    shim.write_text(shim.read_text().replace('"read", ', ""))
    assert shop.run("doctor", exits=1).stdout.count("earlier") == 2
    shop.run("doctor", "--fix")
    groups = json.loads(path.read_text())["hooks"]["PostToolUse"]
    assert ["Read" in group["matcher"] for group in groups] == [False] * is_shared + [True]
