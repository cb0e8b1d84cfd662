"""A memory stays with its project through a late `git init`, a rename, a submodule and an editor's stray files."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from memory_skills import Memory, MemskillsError
from memory_skills.hosts.install.agents import install
from memory_skills.project.opening import find_memory, init_project
from memory_skills.store.filenames import SKILL_FOLDERS
from memory_skills.store.journal import Journal
from memory_skills.store.layout import user_layout
from memory_skills.store.locating import locate, place_of, without_init
from memory_skills.store.lock import is_locked, locked
from memory_skills.store.private_skills import make_private
from memory_skills.store.settings import save_settings, saved_settings
from memory_skills.store.state import LEARN_LOCK
from memory_skills.store.store import Store
from tests.driver import Project, context_of, message, texts, wait_until
from tests.test_properties import crashes, unrelated

QUAY, LEDGER, KOTLIN = "Quay runs on port 7100.", "Oona owns the ledger.", "Billing is written in Kotlin."
INVOICES, ME = "Invoices are sent on Mondays.", "My name is Ines."
ASK = "Which port does Quay run on?"
DIES_AT = """
import itertools, os, sys
from memory_skills.hook.run import run_hook
seen = itertools.count(1)
sys.addaudithook(lambda name, _: name == sys.argv[1] and next(seen) == int(sys.argv[2]) and os.kill(os.getpid(), 9))
run_hook("claude")
"""

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and modes")


def folder(path, *files):
    path.mkdir(parents=True, exist_ok=True)
    for name in files:
        (path / name).write_text("x")
    return Project(path)


@pytest.fixture
def plain(tmp_path):
    return folder(tmp_path / "work" / "app", "main.py")


@pytest.fixture
def invited():
    """As after `init --user`."""
    Store(user_layout()).create()
    save_settings(user_layout(), hosts=["claude"])


def know(project, *facts):
    for fact in facts:
        project.run("add", fact, "--category", "knowledge")


def known(project):
    return sorted(fact["text"] for fact in project.json("list"))


def staged(project):
    project.git("add", "-A")
    return project.git("ls-files").splitlines()


def renamed(project, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Project(project.path.rename(path))


def with_state_inside(project):
    """Set up for an agent, with `.memskills/` among its files and nothing that tells git to ignore them."""
    Memory.init(project.path).add(QUAY, "knowledge")
    save_settings(locate(project.path), hosts=["claude"], model="auto")
    install("claude", locate(project.path))
    for path in project.path.glob(".[ac]*/**/.gitignore"):
        path.unlink()


@pytest.mark.parametrize("cleans", [False, True])
@pytest.mark.parametrize("is_above", [False, True])
def test_a_late_git_init_stages_nothing_and_loses_nothing(plain, is_above, cleans):
    plain.run("init", "--host", "claude", "--host", "gemini", "--host", "opencode", "--model", "offline")
    know(plain, QUAY)
    plain.prompt(f"Remember that {LEDGER}")
    before, repository = plain.state, Project(plain.path.parent if is_above else plain.path)
    repository.git("init", "-q")
    assert staged(repository) == ["app/main.py" if is_above else "main.py"]
    if cleans:
        repository.git("clean", "-ffdxq")

    assert "7100" in plain.prompt(ASK, "two")
    assert repository.path / ".git" in plain.state.parents and not before.exists()
    plain.run("consolidate")
    assert known(plain) == [LEDGER, QUAY] and saved_settings(locate(plain.path))["model"] == "offline"
    assert len(staged(repository)) == 1
    # A subfolder can be moved out from under the repository's exclude file, so it keeps its own.
    assert is_above or not list(plain.path.glob(".[aco]*/**/.gitignore"))
    assert cleans or QUAY in (plain.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_copies_in_place_of_links_are_not_staged_either(plain, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    layout = init_project(plain.path).layout
    save_settings(layout, hosts=["claude"])
    install("claude", layout)
    plain.git("init", "-q")
    assert staged(plain) == ["main.py"]
    know(plain, QUAY)
    assert staged(plain) == ["main.py"]
    assert QUAY in (plain.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_the_users_own_ignore_file_and_skills_are_left_to_git(plain):
    folder(plain.path / ".claude/skills/deploy", "SKILL.md")
    (own := plain.path / ".claude/.gitignore").write_bytes(b"cache")
    plain.run("init", "--host", "claude")
    plain.git("init", "-q")
    plain.run("list")
    assert own.read_bytes() == b"cache"
    assert staged(plain) == [".claude/.gitignore", ".claude/skills/deploy/SKILL.md", "main.py"]


def test_after_a_late_git_init_only_shared_folders_can_be_added(plain):
    plain.run("init", "--host", "claude")
    know(plain, "The billing service runs on port 7100.")
    plain.git("init", "-q")
    plain.run("init", "--share")
    folders = {name.split("/")[2] for name in staged(plain) if name != "main.py"}
    assert "memory-knowledge" in folders and folders <= {"memory-knowledge", "memory-lessons"}


@pytest.mark.parametrize("is_above", [False, True])
def test_state_among_the_files_moves_and_staged_files_are_named(plain, is_above):
    with_state_inside(plain)
    (repository := Project(plain.path.parent if is_above else plain.path)).git("init", "-q")
    assert len(staged(repository)) > 5

    advice = plain.run("add", LEDGER).stderr
    assert "git rm" in plain.hook("SessionStart")["systemMessage"]
    assert not (plain.path / ".memskills").exists() and saved_settings(locate(plain.path))["model"] == "auto"
    assert LEDGER not in repository.git("diff")
    plain.git(*shlex.split(re.search("`git (rm .*?)`", advice)[1]))

    plain.type(f"- {KOTLIN}\n")
    assert known(plain) == [KOTLIN, LEDGER, QUAY] and len(staged(repository)) == 1
    assert LEDGER in (plain.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_the_facts_come_back_from_what_git_clean_left_of_a_state_folder(plain):
    with_state_inside(plain)
    plain.git("init", "-q")
    plain.git("add", "main.py")
    plain.git("clean", "-fdxq")
    assert known(plain) == [QUAY] and staged(plain) == ["main.py"]


@pytest.mark.parametrize("start", ["inside", "outside", "guest"])
def test_a_move_that_is_killed_at_any_step_is_finished_by_the_next_command(tmp_path, temporary_home, start):
    for step in count():
        project = folder(tmp_path / f"app{step}", "main.py")
        if start == "inside":
            with_state_inside(project)
        else:
            Store(without_init(place_of(project.path)) if start == "guest" else place_of(project.path)).create()
            project.memory.add(QUAY)
            save_settings(locate(project.path), model="auto")
        project.memory.record([message(f"Remember that {LEDGER}")])
        before, commits = project.state, project.memory.log()
        project.git("init", "-q")

        was_killed = crashes(lambda: init_project(project.path), step)  # noqa: B023
        assert texts(project.memory) == [QUAY] and project.memory.queue().queued_turns == 1
        if start == "guest":
            init_project(project.path)
        assert project.state == project.path / ".git/memskills" and not before.exists()
        assert project.memory.log() == commits and saved_settings(locate(project.path))["model"] == "auto"
        assert staged(project) == ["main.py"] and project.memory.path == project.path / ".agents/skills"
        if not was_killed:
            break
    assert step > 8


@posix_only
@pytest.mark.parametrize("event", ["os.link", "os.rename", "os.remove", "os.rmdir"])
def test_a_hook_that_dies_in_the_middle_of_the_move_loses_nothing(tmp_path, event):
    for number in (1, 2, 4):
        with_state_inside(project := folder(tmp_path / f"app{number}", "main.py"))
        project.memory.record([message(f"Remember that {LEDGER}")])
        project.git("init", "-q")
        payload = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(project.path), "prompt": "Hello"})
        victim = subprocess.run([sys.executable, "-c", DIES_AT, event, str(number)], input=payload, text=True)
        assert victim.returncode == -9
        assert "7100" in project.prompt(ASK) and staged(project) == ["main.py"]
        project.memory.consolidate()
        assert sorted(texts(project.memory)) == [LEDGER, QUAY] and not (project.path / ".memskills").exists()


def test_hooks_and_a_worker_that_run_during_the_move_lose_no_turn(plain):
    plain.run("init", "--host", "claude")
    plain.turn(f"Remember that {QUAY}")
    before = plain.state
    wait_until(lambda: is_locked(before / "worker.lock"))
    plain.git("init", "-q")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: plain.turn(f"Remember that {unrelated(number)}", session=f"s{number}"), range(8)))
    plain.run("consolidate")
    assert known(plain) == sorted([QUAY, *map(unrelated, range(8))])
    assert plain.state == plain.path / ".git/memskills" and not before.exists()


def test_a_memory_that_is_being_learned_into_serves_from_where_it_is(plain):
    plain.run("init", "--host", "claude")
    know(plain, QUAY)
    memory, before = plain.memory, plain.state
    plain.git("init", "-q")
    with locked(before / LEARN_LOCK, 1):
        assert "7100" in plain.prompt(ASK) and plain.state == before
    plain.run("list")
    memory.add(LEDGER)
    assert plain.state != before and known(plain) == [LEDGER, QUAY] and memory.queue().queued_turns == 1


STRAYS = [
    "SKILL.md~",
    "#SKILL.md#",
    ".SKILL.md.swp",
    "SKILL (conflicted copy).md",
    "references/notes.md~",
    "references/~$notes.md",
    "references/notes (Ines's conflicted copy 2026-03-02).md",
    "references/notes (copia en conflicto de Ines).md",
    "references/notes.sync-conflict-20260302-101010-ABCDEFG.md",
    "references/notes_BACKUP_4242.md",
    "references/notes 2.md",
    "references/notes - Copy.md",
    "references/notes-DESKTOP-4F2K.md",
    "references/notes.bak.md",
]


@posix_only
def test_stray_files_change_nothing(project):
    skill = folder(project.skill("knowledge").parent / "references").path.parent
    (skill / "references/notes.md").write_text(f"- {QUAY}\n")
    for name in ("merge conflicts (git).md", "notes 2026.md"):
        (skill / "references" / name).write_text(f"- {unrelated(len(name))}\n")
    facts = texts(project.memory)
    for name in STRAYS:
        (skill / name).write_text(f"- {QUAY}\n- Quay runs on port 1.\n")
    for name in (".#SKILL.md", "references/.#notes.md", "SKILL.md.lock"):
        (skill / name).symlink_to("ines@laptop.4242:1700000000")
    project.memory.add(LEDGER, "knowledge")
    project.type(f"- {KOTLIN}\n")
    assert len(facts) == 3 and sorted(texts(project.memory)) == sorted([*facts, LEDGER, KOTLIN])


@pytest.mark.parametrize("deleted", [QUAY, LEDGER])
def test_a_detached_memory_is_healed_with_what_both_sides_gained(project, deleted):
    project.run("init", "--host", "claude")
    know(project, QUAY, unrelated(1), unrelated(2), LEDGER)
    make_private(layout := locate(project.path), SKILL_FOLDERS)
    Store(layout).create()
    memory = Memory(Store(layout))
    memory.add(KOTLIN, "knowledge")
    memory.forget(memory.search(unrelated(1))[0])
    install("claude", layout)
    skill = project.skill("knowledge")
    lines = [line for line in skill.read_text().splitlines(True) if deleted not in line]
    skill.write_text("".join(lines).replace(unrelated(2), unrelated(3)) + f"- {INVOICES}\n\nMy own prose.\n")

    assert "Mondays" in project.prompt("When are invoices sent?")
    assert set(known(project)) == {QUAY, LEDGER, KOTLIN, INVOICES, unrelated(3)} - {deleted}
    linked = (project.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()
    assert linked == skill.read_text() and KOTLIN in linked and "My own prose." in linked
    assert project.git("status", "--porcelain") == ""


def test_a_fact_that_was_purged_while_the_memory_was_detached_does_not_come_back(project):
    know(project, QUAY, LEDGER)
    make_private(layout := locate(project.path), SKILL_FOLDERS)
    memory = Memory(Store(layout))
    memory.purge(memory.search("Oona")[0])
    assert known(project) == [QUAY] and project.files_holding("Oona") == []


def test_a_copy_of_a_detached_memory_forgets_nothing_when_it_is_healed(project, tmp_path):
    know(project, QUAY)
    make_private(layout := locate(project.path), SKILL_FOLDERS)
    Memory(Store(layout)).add(KOTLIN, "knowledge")
    copy = Project(shutil.copytree(project.path, tmp_path / "copy", copy_function=shutil.copy))
    assert known(copy) == [KOTLIN, QUAY] and KOTLIN in copy.skill("knowledge").read_text()


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("make", [Memory.init, lambda path: Memory.open(path, create=True)])
def test_folders_that_a_program_names_have_a_memory_each(plain, monkeypatch, has_git, make):
    if has_git:
        plain.git("init", "-q")
    monkeypatch.chdir(plain.path)
    Memory.init().add(QUAY)
    for name in ("alice", "bob", "carol"):
        folder(plain.path / "users" / name)
    make("users/alice").add(LEDGER)
    make("users/bob").add(KOTLIN)
    assert [texts(Memory.open(path)) for path in ("users/alice", "users/bob", ".")] == [[LEDGER], [KOTLIN], [QUAY]]
    for name in ("carol", "nobody"):
        with pytest.raises(MemskillsError, match="No memory in"):
            Memory.open(f"users/{name}")
    assert not has_git or staged(plain) == ["main.py"]
    shutil.rmtree("users/bob")
    assert texts(make(folder(plain.path / "users/bob").path)) == []
    monkeypatch.chdir("users/carol")
    assert texts(Memory.init(".")) == texts(Memory.open(Path.cwd())) == [QUAY]


@pytest.mark.parametrize("kind", ["git", "plain", "init"])
@pytest.mark.parametrize("to", ["work/renamed", "elsewhere/deeper/app"])
def test_the_memory_follows_a_renamed_project_and_not_a_copy(plain, tmp_path, invited, kind, to):
    if kind != "plain":
        plain.git("init", "-q") if kind == "git" else plain.run("init", "--host", "claude")
    know(plain, QUAY)
    copy = Project(shutil.copytree(plain.path, tmp_path / "copy", symlinks=True))
    moved = renamed(plain, tmp_path / to)
    assert copy.prompt(ASK) == ""
    assert "7100" in folder(moved.path / "src").prompt(ASK) and known(moved) == [QUAY] and known(copy) == []
    assert not plain.path.exists()


@pytest.mark.parametrize("has_init", [False, True])
def test_a_new_project_under_the_old_name_does_not_take_the_memory(plain, invited, has_init):
    if has_init:
        plain.run("init", "--host", "claude")
    know(plain, QUAY)
    old = renamed(plain, plain.path.with_name("app-old"))
    assert folder(plain.path, "main.py").prompt(ASK) == "" and known(old) == [QUAY]


def test_a_new_folder_does_not_inherit_the_memory_of_a_deleted_one(plain, invited):
    know(plain, QUAY)
    shutil.rmtree(plain.path)
    other = folder(plain.path.with_name("other"), "README")
    assert "7100" not in json.dumps(reply := other.hook("SessionStart")) and "--from" not in json.dumps(reply)
    assert known(other) == []


@pytest.mark.parametrize("has_note", [True, False])
@pytest.mark.parametrize("goes_on", ["at once", "as a guest", "after init"])
def test_where_a_move_cannot_be_proved_the_user_is_told_how_to_attach(plain, invited, has_note, goes_on):
    know(plain, QUAY)
    plain.prompt(f"Remember that {LEDGER}")
    if not has_note:
        (plain.state / "folder.json").unlink()
    moved = Project(shutil.copytree(plain.path, plain.path.with_name("new name")))
    shutil.rmtree(plain.path)
    command = re.search("`memskills (init --from .*?)`", moved.hook("SessionStart")["systemMessage"])[1]
    assert command in moved.run("list").stderr
    if goes_on == "after init":
        moved.run("init", "--host", "claude")
    later = [] if goes_on == "at once" else [KOTLIN]
    know(moved, *later)
    moved.run(*(["init", "--from", plain.path] if later else shlex.split(command)))
    moved.run("consolidate")
    assert known(moved) == [*later, LEDGER, QUAY] and "--from" not in moved.run("list").stderr
    assert "No memory is kept for" in moved.run("init", "--from", "nowhere", exits=1).stderr


def test_a_subfolder_without_git_finds_the_memory_but_the_home_folder_lends_none(plain, invited, temporary_home):
    know(plain, QUAY)
    assert "7100" in folder(plain.path / "src/deep").prompt(ASK)
    know(Project(temporary_home), QUAY)
    assert folder(temporary_home / "site").prompt(ASK) == ""


def test_a_subfolder_that_got_a_memory_first_is_told_how_to_join_its_project(plain, invited):
    know(inner := folder(plain.path / "src"), LEDGER)
    know(plain, QUAY)
    plain.run(*shlex.split(re.search("`memskills (init --from .*?)`", inner.run("list").stderr)[1]))
    assert known(inner) == known(plain) == [LEDGER, QUAY]


@posix_only
def test_the_user_store_opens_through_a_linked_home(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(folder(tmp_path / "dotfiles").path)
    monkeypatch.setenv("MEMSKILLS_HOME", str(tmp_path / "link"))
    Store(user_layout()).create()
    assert Memory.open(user_layout().root).facts() == []


def submodule(project, tmp_path, name):
    upstream = Project.create(tmp_path / f"upstream of {name}")
    upstream.git("commit", "-qm", "Start", "--allow-empty")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(upstream.path), f"vendor/{name}")
    return Project(project.path / "vendor" / name)


@pytest.mark.parametrize("has_init", [False, True])
def test_a_submodule_has_its_projects_memory_and_a_mere_inner_repository_has_not(
    bare_project, tmp_path, invited, has_init
):
    if has_init:
        bare_project.init()
    inner = submodule(submodule(bare_project, tmp_path, "lib"), tmp_path, "zip")
    know(inner, QUAY)
    assert known(bare_project) == [QUAY] and "7100" in inner.prompt(ASK)
    assert Project.create(bare_project.path / "scratch").prompt(ASK) == ""


def test_a_memory_stranded_in_a_submodule_joins_the_projects(project, tmp_path, invited):
    know(project, QUAY)
    inner = submodule(project, tmp_path, "lib")
    (stranded := Store(without_init(place_of(inner.path)))).create()
    Memory(stranded).add(LEDGER, "knowledge")
    Memory(stranded).record([message(f"Remember that {KOTLIN}")])
    (stranded.layout.state / "folder.json").unlink()
    inner.run("consolidate")
    assert known(project) == [KOTLIN, LEDGER, QUAY] and not stranded.layout.state.exists()
    assert project.skill("knowledge").read_text().count("\n# ") == 1


def test_a_subfolders_memory_follows_it_through_renames_and_its_own_git_init(plain):
    plain.run("init", "--host", "claude")
    know(plain, QUAY)
    Project(plain.path.parent).git("init", "-q")
    plain.run("list")
    moved = renamed(plain, plain.path.with_name("service"))
    assert known(moved) == [QUAY] and staged(Project(moved.path.parent)) == ["service/main.py"]
    moved.git("init", "-q")
    assert known(moved) == [QUAY] and moved.state == moved.path / ".git/memskills" and staged(moved) == ["main.py"]


def test_a_folder_without_git_holds_no_conversation_and_its_copy_loads_nothing_unasked(plain, tmp_path):
    plain.run("init", "--host", "claude")
    know(plain, QUAY)
    plain.prompt("Is the Zanzibar office open today?")
    assert next(Journal(find_memory(plain.path)).queued()) and plain.files_holding("Zanzibar") == []
    copy = Project(shutil.copytree(plain.path, tmp_path / "unpacked", symlinks=True))
    reply = copy.hook("SessionStart")
    assert context_of(reply) == "" and "memskills init" in reply["systemMessage"]
    copy.run("init")
    assert known(copy) == [QUAY]


@posix_only
def test_other_users_cannot_read_the_skill_files(project):
    project.memory.add(ME, "identity")
    subprocess.run(["chmod", "-R", "a+rX", project.path / ".agents"], check=True)
    project.memory.add(QUAY)
    assert [os.stat(project.skill(name).parent).st_mode & 0o077 for name in ("identity", "lessons")] == [0, 0]
