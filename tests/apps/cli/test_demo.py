"""`memskills demo`."""


def test_the_demo_shows_the_notes_the_four_files_and_what_is_loaded(bare_project):
    shown = bare_project.run("demo").stdout
    assert "scratch.md" in shown and shown.count("/SKILL.md") == 4
    later = shown.partition("later prompts")[2]
    assert "Falcon" in later and "2 December" in later and "14 November" not in later and "(nothing" in later
    assert [path.name for path in bare_project.path.iterdir()] == [".git"]
