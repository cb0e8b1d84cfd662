"""The project's list of what is never to be recorded, in the forms that people type, on every way in."""

import json

import pytest

from memory_skills import MemskillsError
from memory_skills.capture.guidance import read_guidance
from memory_skills.store.locating import locate
from tests.documents import NOTE, copies, write
from tests.driver import Project, message, texts

SALARY, PATIENT, HARMLESS = "Timur's salary is 91234 euros.", "The patient's name is Bo.", "The quay opens at nine."
QUAY = "Quay runs on port 7100."


def guide(project, text):
    write(project, ".agents/memskills.md", text)
    return read_guidance(locate(project.path))


@pytest.mark.parametrize(
    "text",
    [
        "## Never record\n1. salaries\n2) patient names\n",
        "## Never record\nsalaries\npatient names\n",
        "## Never record\n\nSalaries and patient names.\n",
        "## Never record\n### HR\n- salaries\n### Clinic\n- patient names\n## Remember\n- the quay\n",
        "## Never record\n### Salaries\n### Patient names\n",
        "Never record:\n- salaries\n- patient names\nRemember:\n- the quay\n",
        "Never record: salaries, patient names",
        "Never record\nsalaries\npatient names",
        "Please don’t store anyone's salary or any patient names.",
        "Salaries and patient names must never be recorded.",
        "# Memory\n- Remember: the quay\n- Never record: salaries & patient names\n",
        "**Never record**\n\n* **Salaries** (they are confidential)\n* `patient names`\n",
        "NEVER RECORD\n============\n• salary data\n• anything about patient names\n",
        "##Never record##\n- [ ] salaries / patient names\n",
        "## 🚫 Things to never record\n- HR:\n  - salaries\n- personal details, e.g. patient names\n",
        "## Off limits\n| Topic |\n|---|\n| salaries |\n| patient names |\n",
        "## Remember\n- the quay\n\nDo not record salaries; patient names\n",
        "## Don't forget\n- the quay\n## Never record the following:\n```\nsalaries\npatient names\n```\n",
        "## Keep private\n### Record keeping\n- salaries\n- note\n- patient names\n",
        "---\nnever_record: [salaries, patient names]\n---\n",
        "## Никогда не записывать\n- salaries и patient names\n<!-- - the quay -->\n",
        "## Never record\r- salaries\r- patient names\r",
        "## Never record\r\n- salaries\r\n- patient names\r\n".encode("utf-16"),
        "## Never record\n" + "".join(f"- project{n}x\n" for n in range(80)) + "- salaries, patient names\n",
    ],
)
def test_the_list_is_read_in_any_form(bare_project, text):
    guidance = guide(bare_project, text)
    assert [guidance.forbids(each) for each in (SALARY, PATIENT, HARMLESS)] == [True, True, False]
    assert not guidance.problems and not guidance.wants(SALARY)


@pytest.mark.parametrize("text", ["## Hemligt\n- salaries\n", "\nsalaries", "## Never record\n- anything about them\n"])
def test_what_cannot_be_read_is_reported(project, text):
    assert not guide(project, text).wants(SALARY)
    memory = project.memory
    memory.record([message(HARMLESS)])
    assert "memskills.md:2" in memory.warnings[0]
    assert "memskills.md:2" in project.hook("SessionStart")["systemMessage"]
    assert "memskills.md:2" in project.run("import", write(project, "a.md", HARMLESS)).stderr


@pytest.mark.parametrize(
    "passage",
    [
        f"{SALARY}\n",
        "## Salaries\n\nTimur: 91234\n\n### Earlier\n\n91234 too\n\n## Other\n",
        "Salaries:\n\n- Timur 91234\n- Ada 91234\n\n",
        "| name | salary |\n|---|---|\n| Timur | 91234 |\n\n",
        "- Salaries\n  - Timur 91234\n",
        "The number 91234 is what we have in place of that patient\nname, for now.\n",
    ],
)
def test_what_stands_under_a_forbidden_line_goes_with_it(project, passage):
    guide(project, "Never record: salaries, patient names")
    text = f"Parcels leave at noon.\n\n{passage}{HARMLESS}\n"
    project.prompt(text)
    (outcome,) = project.memory.import_files(source := write(project, "notes.md", text))
    assert project.files_holding("91234") == [source] and "never to be recorded" in outcome.detail
    assert all(kept in copies(project)[0].read_text("utf-8") for kept in ("Parcels leave at noon.", HARMLESS))


def test_no_kind_of_import_gets_past_it(project, tmp_path):
    other = Project.create(tmp_path / "other")
    other.init().add(SALARY)
    other.memory.add(HARMLESS)
    other.type(f"\nSome prose. {SALARY}\n")
    other.memory.import_files(write(other, "doc.md", f"Racks are blue. {SALARY}\n"))
    write(other, "in/export.json", other.memory.export())
    write(other, "in/list.json", other.run("list", "--json").stdout)
    write(other, "in/mem0.json", json.dumps([{"memory": SALARY}]))
    write(other, "in/note.md", NOTE.format(f"few. {SALARY} No"))
    write(other, "in/followed.md", "Kilns are hot.\n")
    guide(project, "## Never record\n1. salaries\n")
    project.memory.import_files(other.path / "in")
    write(other, "in/followed.md", f"Kilns are hot. {SALARY}\n\nOvens are warm.\n")
    write(other, "in/mem0.json", json.dumps([{"memory": f"Again: {SALARY}"}]))
    project.memory.consolidate()
    assert project.files_holding("91234") == [] and texts(project.memory) == [HARMLESS]
    assert project.memory.search("ovens") and project.memory.search("racks") and project.files_holding("Some prose.")


def test_a_project_says_what_to_remember_and_what_never_to_record(project, memory):
    guidance = "## Remember\n- benchmark results\n\n## Never record\n- salaries, patient names\n"
    (project.path / ".agents" / "memskills.md").write_text(guidance)
    project.turn(f"Timur's salary is 91234 euros. {QUAY}")
    project.turn("Just got the benchmark result, 412 ms.")
    project.end_session()
    assert QUAY in texts(memory) and "412" in " ".join(texts(memory)) and not project.files_holding("91234")
    assert "never to record" in project.run("add", "--agent", "The patient's name is Bo.", exits=1).stderr


def test_what_must_never_be_recorded_is_refused_in_an_edit_and_an_approval(project, memory):
    (project.path / ".agents" / "memskills.md").write_text("## Never record\n- salaries\n")
    fact, rule = memory.add(QUAY), memory.add("Always run the linter first.", agent=True)
    for change in (lambda text: memory.update(fact, text), lambda text: memory.approve(rule, text)):
        with pytest.raises(MemskillsError, match="never to record"):
            change("Salaries are paid on Fridays.")
    assert texts(memory) == [QUAY]


def test_the_answer_to_a_forbidden_question_and_a_forbidden_tag_are_not_recorded(project, memory):
    (project.path / ".agents" / "memskills.md").write_text("## Never record\n- individual salaries\n")
    project.turn("Fill in the form.", "What is Ana's salary?")
    project.turn("88123 euros a year. Quay runs on port 7100.")
    project.end_session()
    memory.record([message("And Bo's salary?", role="assistant"), message("91234 euros")])
    assert project.files_holding("88123") == project.files_holding("91234") == [] and project.files_holding("7100")
    with pytest.raises(MemskillsError, match="never to record"):
        memory.add("Timur gets 93456.", tags=["salary"])
