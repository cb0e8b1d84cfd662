"""What stands in <private> tags is recorded nowhere."""

import pytest

from memory_skills.text.cleaning import clean
from tests.driver import message, texts
from tests.recording import journal_text, transcript


@pytest.mark.parametrize(
    "text",
    [
        "Before <private>Quillfeather</private> after",
        "Before <PRIVATE>one\n\nQuillfeather\n</Private> after",
        "Before <private>a <private>b</private> Quillfeather</private> after",
        "Before <pri\u200bvate>Quillfeather</private> after",
        "Before <private>Quillfeather, never closed",
        "Before the <system-reminder> tag <private>Quillfeather</private> after",
    ],
)
def test_private_text_is_cut_out(text):
    assert "Quillfeather" not in clean(text)
    assert clean(text).startswith("Before") and clean(text).endswith("after") == text.endswith("after")


@pytest.mark.parametrize("opening", ["", "/plan "])
def test_private_text_is_not_recorded_through_the_agents_reply_either(project, opening):
    project.turn(f"{opening}<private>I am moving to Quillfeather, badge QF-20931.</private>", "Enjoy Quillfeather!")
    project.turn("Remember that invoices go out on Mondays.", "Noted, with badge QF-20931.")
    project.end_session()
    assert project.files_holding("Quillfeather") + project.files_holding("QF-20931") == []
    assert "invoices go out" in journal_text(project)


def test_private_text_is_left_out_of_ingest_and_add(project):
    said = "Remember that invoices go out on Mondays. <private>I am moving to Quillfeather.</private>"
    turns = [("user", said, "2026-03-05T10:00:00Z"), ("assistant", "Enjoy Quillfeather!", "2026-03-05T10:00:09Z")]
    project.run("ingest", "-", stdin=transcript(*turns))
    project.memory.record([message(said), message("Enjoy Quillfeather!", role="assistant")])
    project.run("add", "Parcels leave at noon. <private>Quillfeather</private>")
    project.run("consolidate")
    assert project.files_holding("Quillfeather") == []
    assert len(texts(project.memory)) == 2
