"""A fact arrives when the agent opens the file that it names."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.driver import MEMSKILLS, Project, context_of
from tests.shop import CODE, FOLDER, ROUNDING, TAX, commit, gone, know, read


def test_a_files_facts_come_once_and_the_most_specific_first(shop):
    know(shop, FOLDER, ROUNDING, TAX, "Lunch is at noon.")
    assert read(shop, "src/main.py") == ""
    told = read(shop, "src/billing/tax.py")
    assert told.index(TAX) < told.index(ROUNDING) < told.index(FOLDER) and "Lunch" not in told
    assert read(shop, "src/billing/tax.py") == read(shop, "src/billing/gateway.ts") == ""
    assert FOLDER in read(shop, "src/billing/gateway.ts", "two")
    shop.hook("SessionStart", "three")
    assert read(shop, "src/billing/tax.py", "three") == ""  # the brief had them


def test_a_subagent_does_not_use_up_its_parents_facts(shop):
    know(shop, TAX)
    assert TAX in read(shop, "src/billing/tax.py", agent_id="a1")
    assert read(shop, "src/billing/tax.py", agent_id="a1") == ""
    assert TAX in read(shop, "src/billing/tax.py")


def test_nor_in_gemini_cli_which_does_not_say_whose_call_it_is(shop):
    def after(tool):
        event = {"hook_event_name": "AfterTool", "session_id": "g", "cwd": str(shop.path), "tool_name": tool}
        arguments = {"file_path": "src/billing/tax.py"} if tool == "read_file" else {"prompt": "Look."}
        return shop.run("hook", "gemini", stdin=json.dumps(event | {"tool_input": arguments})).stdout

    know(shop, TAX)
    tools = ["read_file", "invoke_agent", "read_file", "read_file"]
    assert [TAX in after(tool) for tool in tools] == [True, False, True, False]


def test_without_git_a_fact_still_arrives_with_its_file(tmp_path):
    (plain := Project(tmp_path / "plain")).path.mkdir()
    plain.init()
    know(plain, TAX)
    assert gone(plain) == set() and TAX in read(plain, "src/billing/tax.py")


def test_files_opened_at_one_moment_bring_their_folders_fact_once(shop):
    know(shop, FOLDER)
    with ThreadPoolExecutor() as pool:
        told = list(pool.map(lambda name: read(shop, f"src/billing/{name}"), ["tax.py", "gateway.ts"]))
    assert "".join(told).count(FOLDER) == 1


def test_many_facts_keep_to_a_budget(shop):
    know(shop, *(f"Customer {number} has a rate of its own in tax.py, by contract." for number in range(100)))
    assert 300 < len(read(shop, "src/billing/tax.py")) <= 800


@pytest.mark.parametrize(
    ("fact", "name", "other"),
    [
        ("tax.py is generated.", "src/billing/tax.py", "src/main.py"),
        ("See ./src/billing/tax.py:12.", "src/billing/tax.py", "src/billing/gateway.ts"),
        ("Windows calls it src\\billing\\tax.py.", "src/billing/tax.py", "src/main.py"),
        ("金額はtax.pyで計算する。", "src/billing/tax.py", "src/main.py"),
        ("The billing folder is frozen.", "src/billing/tax.py", "src/main.py"),
        ("README.md is for customers.", "README.md", "docs/README.md"),
        ("PaymentGateway retries twice.", "src/billing/gateway.ts", "src/main.py"),
        ("`gateway.chargeCard(card)` is not idempotent.", "src/billing/gateway.ts", "src/main.py"),
        ("Nobody commits .env here.", ".env", "src/main.py"),
        ("Отчёт строит данные/отчёт.py по ночам.", "данные/отчёт.py", "src/main.py"),
        ("`my notes/plan a.md` is Ana's.", "my notes/plan a.md", "README.md"),
        ("app/(shop)/[id]/page.tsx is rendered on the server.", "app/(shop)/[id]/page.tsx", "app/page.tsx"),
    ],
)
def test_a_fact_names_its_file_in_many_ways(shop, fact, name, other):
    know(shop, fact)
    assert read(shop, other) == "" and fact in read(shop, name)


@pytest.mark.parametrize(
    ("tool", "command", "is_opened"),
    [
        ("Bash", "cat src/billing/tax.py", True),
        ("Bash", "cd src && nl -ba 'billing/tax.py' | sed -n '1,80p'", True),
        ("Bash", "make lint; LC_ALL=C head -n 3 src/billing/*.py 2>/dev/null", True),
        ("Bash", "cat >src/billing/tax.py <<'END'\nit's new\nEND", True),
        ("Bash", "bash -lc 'sed -i s/19/21/ src/billing/tax.py'", True),
        ("apply_patch", "*** Begin Patch\n*** Update File: src/billing/tax.py\n@@\n-a\n+b\n*** End Patch", True),
        ("Bash", "ls src/billing/tax.py; echo cat src/billing/tax.py", False),
        ("Bash", "cat 'never closed \0", False),
    ],
)
def test_the_shell_and_patches_open_files_too(shop, tool, command, is_opened):
    know(shop, TAX)
    assert (TAX in context_of(shop.hook("PostToolUse", tool_name=tool, tool_input={"command": command}))) == is_opened


def test_cursor_gets_them_in_its_own_form(shop):
    know(shop, TAX)
    event = {"hook_event_name": "postToolUse", "conversation_id": "c", "workspace_roots": [str(shop.path)]}
    event |= {"tool_name": "Read", "tool_input": {"file_path": "src/billing/tax.py"}}
    reply = json.loads(shop.run("hook", "cursor", stdin=json.dumps(event)).stdout)
    assert list(reply) == ["additional_context"] and TAX in reply["additional_context"]


def test_a_namesake_in_another_project_brings_nothing(shop, tmp_path):
    know(shop, "tax.py is generated.")
    commit(Project.create(tmp_path / "other"), CODE)
    assert read(shop, tmp_path / "other" / "src/billing/tax.py") == ""
    assert "tax.py is generated." in read(shop, "src/billing/tax.py")


def test_a_fact_just_typed_arrives_and_one_just_forgotten_does_not(shop):
    know(shop, FOLDER)
    shop.memory.forget(shop.memory.facts()[0])
    shop.type(f"- {TAX}\n")
    told = read(shop, "src/billing/tax.py")
    assert TAX in told and FOLDER not in told


@pytest.mark.parametrize("name", ["src/main.py", "src/billing/tax.py"])
def test_with_nothing_to_say_the_hook_opens_no_index(shop, name):
    know(shop, TAX)
    read(shop, "src/billing/tax.py")
    for tool, arguments in (("Read", {"file_path": name}), ("Bash", {"command": f"cat {name}"})):
        event = {"hook_event_name": "PostToolUse", "session_id": "one", "cwd": str(shop.path), "tool_name": tool}
        command = [sys.executable, "-X", "importtime", *MEMSKILLS[1:], "hook", "claude"]
        run = subprocess.run(
            command, input=json.dumps(event | {"tool_input": arguments}), capture_output=True, text=True
        )
        assert "memory_skills.hook" in run.stderr and "sqlite" not in run.stderr and run.stdout == ""
