"""What an agent is sent of an imported document."""

import json

import pytest

from tests.driver import context_of, lines_of
from tests.shop import commit


def test_claude_code_is_not_sent_what_it_loads_by_itself(shop):
    files = {"AGENTS.md": "Builds run on Buildkite.\n\n@docs/a.md\n", "docs/a.md": "Invoices go to Glacier. `@b.md`\n"}
    commit(shop, files | {"docs/b.md": "Feature flags live in Flagsmith.\n"})
    shop.run("import", *files, "docs/b.md")
    asked = {"Buildkite": "Where do builds run?", "Glacier": "Where do invoices go?", "Flagsmith": "Our feature flags?"}

    def heard(session):
        return {word for word, prompt in asked.items() if f"{word}." in shop.prompt(prompt, session + word)}

    assert heard("one") == {"Flagsmith"}
    commit(shop, {"CLAUDE.md": "Be brief.\n"})  # which it then loads in place of AGENTS.md
    shop.memory.consolidate()
    assert heard("two") == set(asked)


@pytest.mark.parametrize("header", ["alwaysApply: true", "globs: '*.sql'"])
def test_a_cursor_rule_for_every_task_is_in_the_brief_of_the_others(shop, header):
    commit(shop, {".cursor/rules/sql.mdc": f"---\n{header}\n---\nSpell SQL keywords in lower case.\n"})
    shop.run("import", ".cursor/rules")
    assert ("lower case" in context_of(shop.hook("SessionStart"))) == ("true" in header)
    start = {"hook_event_name": "sessionStart", "conversation_id": "c", "workspace_roots": [str(shop.path)]}
    assert "lower case" not in shop.run("hook", "cursor", stdin=json.dumps(start)).stdout


def test_of_an_imported_list_only_the_item_loads_and_thanks_load_nothing(project, memory, tmp_path):
    areas = "Style Reviews Releases Testing Docs".split()
    sections = [
        f"## {area}\n" + "".join(f"- {area} rule {n} looks good for widget{n}x.\n" for n in range(12)) for area in areas
    ]
    sections[2] += "- The staging bucket is called heron-assets.\n"
    (tmp_path / "notes.md").write_text("\n".join(sections))
    memory.import_files(tmp_path / "notes.md")
    (line,) = lines_of(memory.load("What is the staging bucket called?"))
    assert "heron-assets" in line and "widget" not in line and memory.load("thanks, looks good").text == ""
