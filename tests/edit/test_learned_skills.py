"""A drafted skill from review to disk: approval, people's edits, history, purge, export and sync."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import skills_ref

from memory_skills import ConflictError, MemskillsError
from tests.driver import RULE, Project, texts
from tests.procedures import BUILD, NAME, SIGNED, UPLOAD, correct, edit, skill_of, teach

MINE = f"---\nname: {NAME}\ndescription: Mine.\n---\n\nMy own steps.\n"


@pytest.fixture
def skill(project, memory, model):
    project.run("init", "--host", "claude")
    memory.approve_skill(teach(memory, model))
    return skill_of(project)


def for_claude(project, name=NAME):
    return project.path / ".claude" / "skills" / name / "SKILL.md"


def write_mine(project):
    skill_of(project).parent.mkdir()
    skill_of(project).write_text(MINE)


def test_an_approved_skill_validates_reaches_claude_and_stays_out_of_git(project, memory, skill):
    assert skills_ref.validate(skill.parent) == [] and UPLOAD in for_claude(project).read_text()
    assert project.git("status", "--porcelain") == "" and memory.pending_skills() == []
    assert memory.log(1)[0].subject == f"Approve skill: {NAME}" and texts(memory) == []


def test_undo_takes_it_back_to_review_and_a_second_undo_writes_it_again(project, memory, skill):
    project.run("undo")
    assert not skill.parent.exists() and not for_claude(project).parent.is_symlink() and memory.pending_skills()
    assert NAME not in (project.path / ".git" / "info" / "exclude").read_text()
    project.run("undo")
    assert UPLOAD in for_claude(project).read_text() and not memory.pending_skills()


def test_an_earlier_approval_can_be_undone(memory, skill):
    approval = memory.log(1)[0]
    memory.add("Quay runs on port 7100.")
    memory.undo(approval.id)
    assert not skill.exists() and memory.pending_skills() and texts(memory)


def test_only_an_answer_to_the_draft_itself_approves_it(project, memory, model):
    draft = teach(memory, model)
    memory.add(RULE, agent=True)
    project.turn("Hello there")
    project.prompt("approve")
    project.wait_for_worker()
    assert "still waits" in project.run("review", "--approve-all").stderr
    project.run("review", "--approve", NAME, exits=1)
    assert texts(memory) == [RULE] and not skill_of(project).exists()
    listed = project.run("review").stdout
    assert all(line in listed for line in [draft.id, *draft.text.splitlines()])
    assert [(entry["id"], entry["text"]) for entry in project.json("review")] == [(draft.id, draft.text)]
    project.run("review", "--approve", draft.id)
    assert skill_of(project).read_text() == draft.text


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_at_a_terminal_all_the_rest_does_not_take_in_a_skill(project, memory, model):
    teach(memory, model)
    memory.add(RULE, agent=True)
    assert UPLOAD in project.at_a_terminal(["review"], "a\ns\n") and not skill_of(project).exists()
    project.at_a_terminal(["review"], "y\n")
    assert skill_of(project).exists()


def test_a_persons_skill_of_that_name_is_left_alone(project, memory, model):
    write_mine(project)
    assert memory.approve_skill(teach(memory, model)).name == f"{NAME}-2"
    assert skill_of(project).read_text() == MINE and skills_ref.validate(skill_of(project, f"{NAME}-2").parent) == []


def test_so_is_one_that_appears_after_the_draft(project, memory, model):
    draft = teach(memory, model)
    write_mine(project)
    with pytest.raises(MemskillsError, match="a skill of your own"):
        memory.approve_skill(draft)
    assert skill_of(project).read_text() == MINE


def test_a_correction_is_a_diff_that_keeps_what_a_person_wrote(project, memory, model, skill):
    edit(project, "Build it.", "Build it on the Mac.")
    (change,) = correct(memory, model)
    assert [line for line in change.lines if line[0] != " "] == [("-", f"   {UPLOAD}"), ("+", f"   {SIGNED}")]
    assert SIGNED not in skill.read_text()
    memory.approve_skill(change)
    assert SIGNED in skill.read_text() and "on the Mac" in skill.read_text()
    memory.undo()
    assert SIGNED not in skill.read_text() and "on the Mac" in skill.read_text()


def test_an_edit_between_proposal_and_approval_is_kept_and_the_change_is_shown_anew(project, memory, model, skill):
    (change,) = correct(memory, model)
    edit(project, BUILD, "make wheel")
    with pytest.raises(ConflictError):
        memory.approve_skill(change)
    memory.approve_skill(memory.pending_skills()[0])
    assert "make wheel" in skill.read_text() and SIGNED in skill.read_text()


def test_an_edit_of_the_same_line_is_never_overwritten(project, memory, model, skill):
    correct(memory, model)
    edit(project, UPLOAD, "./ship.sh --mine")
    with pytest.raises(MemskillsError, match="edited since"):
        memory.approve_skill(memory.pending_skills()[0])
    assert "--mine" in skill.read_text()


def test_a_secret_typed_into_it_is_neither_copied_nor_overwritten(project, memory, model, skill):
    token = "ghp_" + "a1B2c3D4e5" * 4
    edit(project, "Build it.", f"Build it with {token}.")
    (change,) = correct(memory, model)
    with pytest.raises(MemskillsError, match="holds a secret"):
        memory.approve_skill(change)
    assert set(project.files_holding(token)) <= {skill, for_claude(project)} and token in skill.read_text()
    assert token not in str(model.requests)


def test_once_committed_it_is_the_repositorys(project, memory, model, skill):
    project.git("add", "-f", skill)
    assert correct(memory, model) == []
    memory.undo(next(commit.id for commit in memory.log() if commit.subject.startswith("Approve skill")))
    assert UPLOAD in skill.read_text()


def test_a_deleted_skill_stays_away_but_git_clean_loses_nothing(project, memory, skill):
    project.git("clean", "-fdxq")
    memory.consolidate()
    assert UPLOAD in for_claude(project).read_text()
    shutil.rmtree(skill.parent)
    memory.consolidate()
    assert not skill.exists() and memory.log(1)[0].subject == "Edit by hand"
    memory.undo()
    assert UPLOAD in for_claude(project).read_text()


def test_without_symlinks_claude_gets_a_copy_that_follows(project, memory, model, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError

    (project.path / ".claude" / "skills").mkdir(parents=True)
    monkeypatch.setattr(Path, "symlink_to", refuse)
    memory.approve_skill(teach(memory, model))
    memory.approve_skill(correct(memory, model)[0])
    assert SIGNED in for_claude(project).read_text() and project.git("status", "--porcelain") == ""


def test_a_purge_reaches_the_skill_its_draft_and_their_history(project, memory, model, skill):
    correct(memory, model)
    memory.purge(memory.add("Our upload host is quillon."))
    assert project.files_holding("quillon") == []
    assert BUILD in skill.read_text() and "(purged)" in skill.read_text() and skills_ref.validate(skill.parent) == []


def test_a_purge_reaches_its_name_and_description(project, memory, model):
    project.run("init", "--host", "claude")
    memory.approve_skill(teach(memory, model, name="ship-to-quillon", description="Ships it to quillon."))
    memory.purge(memory.add("Our upload host is quillon."))
    assert project.files_holding("quillon") == [] and list(project.path.rglob("*quillon*")) == []
    (folder,) = (project.path / ".agents" / "skills").glob("skill-*")
    assert skills_ref.validate(folder) == [] and BUILD in for_claude(project, folder.name).read_text()
    assert project.git("status", "--porcelain") == "" and not memory.warnings


def test_an_export_carries_it_with_its_edits_and_it_waits_for_approval_there(project, memory, skill, tmp_path):
    edit(project, "Build it.", "Build it on the Mac.")
    (tmp_path / "all.json").write_bytes(memory.export())
    other = Project.create(tmp_path / "other")
    other.init().import_files(tmp_path / "all.json")
    assert not skill_of(other).exists()
    other.memory.approve_skill(other.memory.pending_skills()[0])
    assert skill_of(other).read_text() == skill.read_text()
    other.memory.import_files(tmp_path / "all.json")
    assert other.memory.pending_skills() == []


@pytest.fixture
def laptop(memory, skill, tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote"], check=True)
    memory.sync(str(tmp_path / "remote"))
    (other := Project.create(tmp_path / "laptop")).init()
    return other


def test_sync_carries_skills_drafts_and_edits(project, memory, model, skill, laptop, tmp_path):
    laptop.memory.sync(str(tmp_path / "remote"))
    assert skill_of(laptop).read_text() == skill.read_text()
    correct(memory, model)
    memory.sync()
    laptop.memory.sync()
    laptop.memory.approve_skill(laptop.memory.pending_skills()[0])
    edit(laptop, "Build it.", "Build it on the Mac.")
    laptop.memory.sync()
    memory.sync()
    assert SIGNED in skill.read_text() and "on the Mac" in skill.read_text() and not memory.pending_skills()


def test_edits_on_two_machines_are_both_kept(project, memory, skill, laptop, tmp_path):
    laptop.memory.sync(str(tmp_path / "remote"))
    edit(laptop, "Build it.", "Build it on the Mac.")
    edit(project, "Upload it.", "Upload it at night.")
    for each in (laptop.memory, memory, laptop.memory):
        each.sync()
    assert all(
        "on the Mac" in text and "at night" in text for text in (skill.read_text(), skill_of(laptop).read_text())
    )


def test_sync_neither_overwrites_nor_sends_a_persons_skill(memory, skill, laptop, tmp_path):
    write_mine(laptop)
    laptop.memory.sync(str(tmp_path / "remote"))
    laptop.memory.sync()
    memory.sync()
    assert skill_of(laptop).read_text() == MINE and UPLOAD in skill.read_text()


def test_sync_takes_a_purge_to_the_other_machines_skill(project, memory, skill, laptop, tmp_path):
    fact = memory.add("Our upload host is quillon.")
    memory.sync()
    laptop.memory.sync(str(tmp_path / "remote"))
    memory.purge(fact)
    for each in (memory, laptop.memory, memory):
        each.sync()
    assert project.files_holding("quillon") == laptop.files_holding("quillon") == []
    assert BUILD in skill_of(laptop).read_text()


def test_a_draft_counts_as_pending(memory, model):
    teach(memory, model)
    assert memory.queue().pending == memory.status().pending == 1


def test_init_links_it_and_uninstall_takes_only_the_link(project, memory, model):
    memory.approve_skill(teach(memory, model))
    assert not for_claude(project).exists()
    project.run("init", "--host", "claude")
    assert for_claude(project).exists()
    project.run("uninstall")
    assert not for_claude(project).exists() and skill_of(project).exists()
