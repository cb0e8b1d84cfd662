"""Secrets and forbidden subjects that only their surroundings give away."""

import pytest

from memory_skills import Memory, MemskillsError
from memory_skills.text.secrets import redact
from tests.driver import message


@pytest.mark.parametrize(
    "pasted",
    [
        "env:\n- name: DB_PASSWORD\n  value: Hh8!stoat61\n",
        '<add key="DbPassword" value="Hh8!stoat61"/>',
        "| user | password |\n|---|---|\n| admin | `Hh8!stoat61` |",
        "user,password,port\nadmin,Hh8!stoat61,5432",
    ],
)
def test_a_value_under_a_secrets_name_is_masked(pasted):
    assert redact(pasted) == pasted.replace("Hh8!stoat61", "[redacted]")


def test_a_corrected_password_is_masked_too(project):
    project.turn("Log in.", "What is the password?")
    project.turn("Ab1!firstone", "Login failed.")
    project.turn("sorry typo, it's Ub2!secondtwo")
    project.end_session()
    assert project.files_holding("secondtwo") == []


def test_the_answer_to_a_forbidden_question_and_a_forbidden_tag_are_not_recorded(project, memory):
    (project.path / ".agents" / "memskills.md").write_text("## Never record\n- individual salaries\n")
    project.turn("Fill in the form.", "What is Ana's salary?")
    project.turn("88123 euros a year. Quay runs on port 7100.")
    project.end_session()
    memory.record([message("And Bo's salary?", role="assistant"), message("91234 euros")])
    assert project.files_holding("88123") == project.files_holding("91234") == [] and project.files_holding("7100")
    with pytest.raises(MemskillsError, match="never to record"):
        memory.add("Timur gets 93456.", tags=["salary"])


def test_a_renamed_subfolders_memory_is_not_staged(bare_project):
    (bare_project.path / "a").mkdir()
    Memory.init(bare_project.path / "a").add("My name is Ana.")
    (bare_project.path / "a").rename(bare_project.path / "b")
    assert bare_project.git("add", "--all", "--dry-run") == ""
