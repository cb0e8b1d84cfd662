"""Facts are checked against the code, and arrive with their files."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from memory_skills.recall.code.notes import GONE, gone_from_code, renamed_in_code
from memory_skills.store.locating import locate
from tests.driver import MEMSKILLS, Project, context_of, tell
from tests.page import home_of, served

TAX = "Amounts in src/billing/tax.py are whole cents."
ROUNDING = "round_half_even must get a Decimal."
FOLDER = "Petra reviews everything in src/billing/ on Mondays."
CODE = {
    "src/billing/tax.py": "RATE = 19\n\n\ndef round_half_even(amount):\n    return amount\n",
    "src/billing/gateway.ts": "export class PaymentGateway {\n  chargeCard(card: Card): void {\n  }\n}\n",
    "src/main.py": "# The class PostgreSQL talks to GitHub.\ndef main():\n    print(connect('PostgreSQL'))\n",
    "src/run.py": "with open(name) as file:\n    raise ValueError(file)\n",
    "docs/README.md": "Once there was round_half_even.\n",
    "README.md": "Shop\n",
}


def commit(project, files=()):
    for name, text in dict(files).items():
        (project.path / name).parent.mkdir(parents=True, exist_ok=True)
        (project.path / name).write_text(text, encoding="utf-8")
    project.git("add", "-A")
    project.git("commit", "-qm", "Work", "--allow-empty")


@pytest.fixture
def shop(project):
    commit(project, CODE)
    yield project
    project.wait_for_worker()


def know(project, *facts):
    project.type("".join(f"- {fact}\n" for fact in facts))
    project.memory.consolidate()


def gone(project):
    project.memory.consolidate()
    return {fact.text for fact in project.memory.facts() if fact.id in gone_from_code(locate(project.path))}


def read(project, name, session="one", **more):
    arguments = {"file_path": str(project.path / name)}
    return context_of(project.hook("PostToolUse", session, tool_name="Read", tool_input=arguments, **more))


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


def test_what_is_removed_is_marked_and_recovers_where_the_code_is(shop, tmp_path):
    know(shop, TAX, ROUNDING, FOLDER)
    before = shop.skill("knowledge").read_bytes()
    shop.git("checkout", "-qb", "without")
    shop.git("rm", "-q", "src/billing/tax.py")
    assert gone(shop) == {TAX, ROUNDING}
    shop.git("rm", "-qr", "src/billing")
    commit(shop)
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"), "main")
    assert gone(Project(tmp_path / "linked")) == set() and gone(shop) == {TAX, ROUNDING, FOLDER}
    shop.git("checkout", "-q", "--detach", "main")
    assert gone(shop) == set() and shop.skill("knowledge").read_bytes() == before


def test_the_history_tells_of_what_went_before_the_fact_was_known(shop):
    shop.git("rm", "-qr", "src/billing", "README.md")  # docs/ has one too
    commit(shop)
    facts = {TAX, ROUNDING, "tax.py is generated.", "PaymentGateway retries twice."}
    know(shop, *facts, "README.md is for customers.")
    assert gone(shop) == facts


def test_a_symbol_may_move_or_go_without_a_commit(shop):
    know(shop, ROUNDING)
    (shop.path / "src/billing/tax.py").write_text("RATE = 19\n")
    assert gone(shop) == {ROUNDING}
    (shop.path / "src/money.py").write_text("def round_half_even(): ...\n")
    assert gone(shop) == set() and ROUNDING in read(shop, "src/money.py")
    (shop.path / "src/money.py").unlink()
    shop.git("checkout", "-q", ".")
    assert gone(shop) == set() and ROUNDING in read(shop, "src/billing/tax.py", "two")


def test_ordinary_words_and_names_that_never_were_here_are_no_sign(shop):
    facts = [
        "We use PostgreSQL on GitHub, with Node.js and/or CI/CD.",
        "Never push to `main`, e.g. on Fridays.",
        "Use logging and never print().",
        "Never catch ValueError around open().",
        "The server reads /etc/shop/main.py and its max_open_files.",
        "The other team's code is in lib/vat.py.",
        "The guide is at https://example.com/src/main.py today.",
    ]
    know(shop, *facts)
    assert read(shop, "src/main.py") == read(shop, "src/run.py") == ""
    shop.git("rm", "-q", "src/main.py", "src/run.py")
    commit(shop)
    assert gone(shop) == set()


def test_a_fact_that_tells_of_the_removal_stands(shop):
    standing = [
        "We removed `src/billing/tax.py` in March.",
        "tax.py and gateway.ts were deleted, since the provider does it.",
        "Do not bring back round_half_even().",
        "Never add a gateway.ts; the provider does that.",
        "Файл tax.py удалён в марте.",
        "tax.pyは削除した。",
    ]
    lapsed = {"We removed the cache from tax.py.", "tax.py deletes old rates.", "Old rates are removed by tax.py."}
    know(shop, *standing, *lapsed)
    shop.git("rm", "-qr", "src/billing")
    assert gone(shop) == lapsed


def test_a_file_that_is_only_ignored_now_is_not_gone(shop):
    know(shop, TAX)
    shop.git("rm", "-q", "--cached", "src/billing/tax.py")
    commit(shop, {".gitignore": "tax.py\n"})
    assert gone(shop) == set()


@pytest.mark.parametrize("how", ["moved", "staged", "committed twice"])
def test_a_fact_follows_a_rename_and_tells_the_new_name(shop, how):
    know(shop, TAX)
    (shop.path / "src/billing/tax.py").rename(shop.path / "src/vat.py")
    if how == "staged":
        shop.git("add", "-A")
    elif how == "committed twice":
        for old, new in (("vat", "duty"), ("duty", "vat")):
            commit(shop)
            shop.git("mv", f"src/{old}.py", f"src/{new}.py")
        commit(shop)
    assert gone(shop) == set()
    told = read(shop, "src/vat.py")
    assert TAX in told and "src/billing/tax.py is now src/vat.py" in told


def test_a_folder_is_followed_too(shop):
    know(shop, FOLDER)
    shop.git("mv", "src/billing", "src/payments")
    assert gone(shop) == set() and FOLDER in read(shop, "src/payments/tax.py")
    assert list(renamed_in_code(locate(shop.path)).values()) == ["src/billing is now src/payments"]


def test_a_session_has_the_code_checked_and_hears_what_has_lapsed(shop):
    know(shop, TAX)
    shop.git("rm", "-q", "src/billing/tax.py")
    shop.hook("SessionStart")
    shop.wait_for_worker()
    told = shop.prompt("Good morning.")
    assert TAX in told and GONE in told
    assert TAX not in shop.prompt("Go on with the report.")
    shop.end_session()


def test_without_a_worker_the_library_and_the_page_mark_it_too(shop):
    know(shop, TAX)
    assert TAX in shop.memory.brief().text
    shop.git("rm", "-q", "src/billing/tax.py")
    assert TAX not in shop.memory.brief().text and GONE in shop.memory.load("Which amounts has tax.py?").text
    with served(shop) as address, httpx.Client(follow_redirects=True) as browser:
        assert GONE in (opened := browser.get(address)).text
        assert GONE in browser.get(f"{home_of(opened)}facts/{shop.memory.facts()[0].id}").text
        shop.git("checkout", "-q", "HEAD", "--", "src")
        assert GONE not in browser.get(home_of(opened)).text


def test_a_purge_leaves_no_name_behind(shop):
    know(shop, "The takeover of Globex is planned under globex_takeover in plans/globex.xlsx.")
    shop.memory.purge(shop.memory.facts()[0])
    assert shop.files_holding("globex") == []


def test_the_user_sees_what_was_learned_and_loaded_unless_that_is_off(shop, monkeypatch):
    secret = "Our staging database lives on a host called marlin-db-07."
    tell(shop.memory, "The billing service listens on port 48213.", secret)
    shop.memory.purge(next(fact for fact in shop.memory.facts() if "marlin" in fact.text))
    start = shop.hook("SessionStart")
    line = start["systemMessage"]
    assert "learned 2: “The billing service listens on port 48213”" in line and "marlin" not in line
    assert "\n" not in line and "learned" not in context_of(start)
    question = {"prompt": "Which port does billing use?"}
    assert "loaded 1: “The billing service" in shop.hook("UserPromptSubmit", "two", **question)["systemMessage"]
    monkeypatch.setenv("MEMSKILLS_NOTICES", "off")
    assert list(shop.hook("UserPromptSubmit", "three", **question)) == ["hookSpecificOutput"]
    shop.memory.pause()
    assert shop.hook("SessionStart", "four")["systemMessage"].startswith("memskills: Paused")
    shop.memory.resume()
    shop.end_session()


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
