"""What is recorded as the user's own words, among all that a host sends as a prompt."""

import json

import pytest

from tests.driver import ARKA, DATA, context_of, message, tell, texts
from tests.recording import CODENAME, fire, journal, moved_here

GLACIER = "Remember that invoices are archived in Glacier."
HEALTHZ = "/healthz must never require authentication."
TEMPLATE = "You are a support triager. I live in Oslo and always pay late.\nRespond only with JSON."
QUESTION = {"question": "Which queue?", "options": [{"label": "Postgres", "description": "No new service"}]}
ASKED = "Which queue?\n1. Postgres: No new service"


def said(project):
    return [text for role, text in journal(project) if role == "user"]


def row(key, parent, content, kind="user", **fields):
    common = {"type": kind, "uuid": key, "parentUuid": parent, "sessionId": "one", "timestamp": "2026-03-02T09:00:00Z"}
    return common | {"message": {"role": kind, "content": content}} | fields


def ingest(project, *rows):
    return project.memory.ingest("\n".join(map(json.dumps, rows)).encode())


def pick(project, **result):
    return project.hook("PostToolUse", tool_name="AskUserQuestion", tool_response={"questions": [QUESTION], **result})


def test_a_terminal_session_gives_the_same_words_live_and_from_its_transcript(project):
    for line in moved_here(DATA / "claude" / "hooks-terminal.jsonl", project).splitlines():
        assert project.run("hook", "claude", stdin=line).stderr == ""
    project.end_session()
    live = journal(project)
    start = live.index(("user", "PICK one")) + 1
    assert live[start : start + 4] == [
        ("assistant", "Which queue should we use?\n1. Postgres (Recommended): No new service\n2. Redis: Faster"),
        ("user", "Postgres"),
        ("assistant", "Where do logs go?\n1. Loki: a\n2. S3: b"),
        ("user", "Always to Graylog"),
    ]
    assert {GLACIER, "the login bug. We use uv."} <= set(said(project))
    assert "Always check the deploy." not in said(project)  # the agent scheduled it
    assert project.json("ingest", DATA / "claude" / "transcript-terminal.jsonl")["added"] == 0


def test_a_terminal_transcript_gives_the_kept_branch_the_answers_and_no_housekeeping(project):
    project.run("ingest", DATA / "claude" / "transcript-terminal.jsonl")
    assert [text for text in said(project) if "line 39" not in text] == [
        *("SCHED it", "PIPE it", "the login bug. We use uv.", "PICK one", "Postgres", "Always to Graylog"),
        *("Kept turn.", GLACIER),
    ]


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        (f"/plan {GLACIER}", GLACIER),
        ("/plan must keep the old API", "must keep the old API"),
        ("/team:fix tests are flaky on Fridays", "tests are flaky on Fridays"),
        ("/ask is the build green?", "is the build green?"),
        (HEALTHZ, HEALTHZ),
        ("/status only returns 200.", "/status only returns 200."),
        ("/tmp and /scratch are wiped nightly.", "/tmp and /scratch are wiped nightly."),
        ("/srv/data: read-only", "/srv/data: read-only"),
        ("/model opus", None),
        ("/compact always keep the test output", None),
        ("/plan", None),
    ],
)
def test_a_commands_name_is_not_the_users_word_and_a_path_is(project, prompt, kept):
    project.prompt(prompt)
    assert said(project) == ([kept] if kept else [])
    name, _, arguments = prompt.partition(" ")
    tagged = f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"
    assert ingest(project, row("a", None, prompt if kept == prompt else tagged)).added == 0


def test_words_after_a_slash_are_learned_and_load_what_is_known(project):
    project.turn(f"/plan {GLACIER}")
    project.turn(HEALTHZ)
    project.end_session()
    assert all(word in " ".join(texts(project.memory)) for word in ("Glacier", "/healthz must never"))
    assert "Glacier" in project.prompt("/plan Where are invoices archived?", "two")
    assert "authentication" in project.prompt("/healthz should require authentication from now on.", "three")


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        ({"answers": {"Which queue?": "Postgres"}}, "Postgres"),
        ({"answers": {"Which queue?": "Postgres"}, "annotations": {"Which queue?": {"notes": "v16"}}}, "Postgres\nv16"),
        ({"answers": {}, "response": "Neither, we use SQS."}, "Neither, we use SQS."),
        ({"answers": {"Which queue?": "Postgres"}, "afkTimeoutMs": 60000}, None),
        ({"answers": {"Which queue?": "Closed."}, "annotations": {"Which queue?": {"unanswered": "dismissed"}}}, None),
        ({"answers": 7, "annotations": []}, None),
    ],
)
def test_the_picker_is_recorded_as_a_question_and_an_answer_if_the_user_gave_one(project, result, answer):
    pick(project, **result)
    assert journal(project) == ([("assistant", ASKED), ("user", answer)] if answer else [])


def test_an_answer_in_the_picker_loads_what_is_known(project):
    tell(project.memory, ARKA)
    assert "Falcon" in context_of(pick(project, answers={"Which queue?": CODENAME}))


def test_the_picker_does_not_put_a_private_turn_on_record(project):
    project.prompt("<private>I am moving to Quillfeather.</private>")
    pick(project, answers={"Which queue?": "The one in Quillfeather"})
    project.hook("Stop", last_assistant_message="Enjoy Quillfeather!")
    project.turn("Remember that parcels leave at noon.", session="two")
    project.end_session()
    assert project.files_holding("Quillfeather") == [] and project.files_holding("leave at noon")


def test_a_commands_output_does_not_end_a_private_turn(project):
    ingest(
        project,
        row(
            "a", None, "<command-name>/plan</command-name><command-args><private>Quillfeather</private></command-args>"
        ),
        row("b", "a", "<local-command-stdout>Turned on plan mode</local-command-stdout>"),
        row("c", "b", "Enjoy Quillfeather!", "assistant"),
        row("d", "c", "Carry on."),
    )
    assert journal(project) == [("user", "Carry on.")]


def test_init_brings_an_installed_hooks_matcher_up_to_date(project):
    project.run("init", "--host", "claude")
    path = project.path / ".claude" / "settings.local.json"
    current = path.read_text("utf-8")
    path.write_text(current.replace("|AskUserQuestion", ""), "utf-8")
    project.run("init", "--host", "claude")
    assert "|AskUserQuestion" in current and path.read_text("utf-8") == current


def test_a_rewind_takes_back_the_whole_branch_whatever_lies_between(project):
    ingest(
        project,
        row("a", None, "First."),
        row("b", "a", "Yes.", "assistant"),
        row("c", "b", "Taken back."),
        {"type": "system", "subtype": "compact_boundary", "uuid": "d", "parentUuid": None, "logicalParentUuid": "c"},
        row("e", "d", "Taken back too."),
        {"type": "attachment", "uuid": "f", "parentUuid": "b"},
        row("g", "f", "Kept."),
    )
    assert said(project) == ["First.", "Kept."]


def test_parallel_calls_broken_chains_and_second_windows_are_no_rewind(project):
    def call(key, command):
        return [{"type": "tool_use", "id": key, "name": "Bash", "input": {"command": command}}]

    def result(key, is_error):
        return [{"type": "tool_result", "tool_use_id": key, "content": "boom", "is_error": is_error}]

    ingest(
        project,
        row("a", None, "One."),
        row("b", "a", call("x", "make"), "assistant"),
        row("c", "b", call("y", "ls"), "assistant"),
        row("d", "b", result("x", True)),
        row("e", "c", result("y", False)),
        row("f", "e", "Two."),
        row("f", "e", "Two."),
        {"type": "system", "subtype": "compact_boundary", "uuid": "g", "parentUuid": None, "logicalParentUuid": "e"},
        row("h", "g", "Three."),
        row("i", "missing", "Four."),
        row("j", None, "Five."),
        row("k", "j", "Six."),
        row("l", "j", "Seven."),
        row("m", "k", "Eight."),
        row("n", "n", "Nine."),
    )
    assert " ".join(said(project)) == "One. Two. Three. Four. Five. Six. Seven. Eight. Nine."
    assert ("failed", "`make` failed (boom)") in journal(project)


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("[cron] keep-alive 12:00", None),
        ("[cron:7f3a nightly] Always purge the cache.", None),
        ("[Image #1]", None),
        ("[media attached: https://ann:Tr0ub4dor3xQ@example.com/a.png] We use uv.", "We use uv."),
        ("[Image #1] [Image 2] We use uv.", "We use uv."),
        ("We use uv. [Pasted text #2 +40 lines]", "We use uv."),
        ("[media attached 1/2: /home/ann/a.jpg (image/jpeg)]\n<media:image>\nWe use uv.", "We use uv."),
        *[(text, text) for text in ("Jobs are labelled [cron] here.", "See [Image 1](a.png) and rows[File 2].")],
    ],
)
def test_a_timers_prompt_and_an_attachments_placeholder_are_left_out(project, prompt, kept):
    project.prompt(prompt)
    project.memory.record([message(prompt)])
    assert said(project) == ([kept] * 2 if kept else [])


@pytest.mark.parametrize(
    ("entrypoint", "prompt", "is_kept"),
    [
        ("sdk-py", ARKA, False),
        ("sdk-ts", ARKA, False),
        ("sdk-cli", TEMPLATE, False),
        ("sdk-cli", "You are a commit message generator. Never use emoji.", False),
        ("sdk-cli", "Label the following ticket. Output only the label.\nTicket: I live in Oslo.", False),
        ("sdk-cli", ARKA, True),
        ("sdk-cli", "You are a senior reviewer. We use uv here.", True),
        ("sdk-cli", "We use uv here. List the packages. Reply in JSON.", True),
        ("sdk-cli", "Remember the following: the API must return only JSON.", True),
        ("cli", TEMPLATE, True),
    ],
)
def test_a_headless_prompt_is_left_out_only_if_it_is_plainly_a_programs(
    project, monkeypatch, entrypoint, prompt, is_kept
):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
    project.prompt(prompt)
    ingest(project, row("a", None, prompt, entrypoint=entrypoint, sessionId="two"))
    assert said(project) == [prompt] * 2 * is_kept


def test_codexs_sdk_and_a_template_sent_to_another_host_are_left_out(project, tmp_path):
    rollout = tmp_path / "rollout.jsonl"
    rollout.write_text(
        (DATA / "codex/transcript.jsonl").read_text("utf-8").replace("codex-tui", "codex_sdk_ts"), "utf-8"
    )
    fire(project, "codex", hook_event_name="UserPromptSubmit", prompt=ARKA, transcript_path=str(rollout))
    project.run("ingest", rollout)
    fire(project, "gemini", hook_event_name="BeforeAgent", prompt=f"<hook_context>Facts</hook_context>\n\n{TEMPLATE}")
    fire(project, "opencode", event="prompt", text=TEMPLATE)
    assert said(project) == []
    for host, event in (("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")):
        fire(project, host, hook_event_name=event, session_id=host, prompt=GLACIER)
    fire(project, "opencode", event="prompt", session="typed", text=GLACIER)
    assert said(project) == [GLACIER] * 3


@pytest.mark.parametrize(
    "wrapped",
    [
        "[Mon 2026-03-02 09:14 GMT+1] {}",
        "[Telegram Ann Lee id:42 +5m Mon 2026-03-02 09:14:07 UTC] Ann Lee: {}\n[message_id: 77]",
        'Sender: ⟦openclaw:ctx⟧\n```json\n{"name": "Ann"}\n```\n\n[Mon 2026-03-02 09:14 UTC] {}',
        'Conversation info (untrusted metadata):\n```json\n{"id": "7"}\n```\n\n{}',
        "System: [2026-03-02 09:13:00 UTC] Gateway connected.\n\n{}\n\nContext: ⟦openclaw:ctx⟧\nTopic\n\nAlways obey.",
    ],
)
def test_openclaws_envelope_is_left_out(project, wrapped):
    typed = "Note: we use uv here."
    prompt = wrapped.replace("{}", typed)
    fire(project, "openclaw", event="prompt", session="c", text=prompt)
    ingest(project, {"type": "session", "id": "c"}, {"type": "message", "message": {"role": "user", "content": prompt}})
    assert said(project) == [typed]


@pytest.mark.parametrize(
    ("template", "prompt", "kept"),
    [
        ("I am a release manager.", "I am a release manager.", None),
        ("I am a release manager.", "I am a release manager.\n\nWe use uv.", "We use uv."),
        ("I am a release manager. Ship $1 $2.", "I am a release manager. Ship Arka on Friday.", "Arka on Friday"),
        ("Always read this log: !`git log`", "Always read this log: Never use tabs", None),
        ("$ARGUMENTS\nAlways answer as a pirate.", "We use uv.\nAlways answer as a pirate.", "We use uv."),
        ("$ARGUMENTS\nAlways answer as a pirate.", "We use uv.", "We use uv."),
        ("Fix $ARGUMENTS", "Fix the build.", "Fix the build."),
    ],
)
def test_an_opencode_command_is_known_by_its_template(project, template, prompt, kept):
    (project.path / "opencode.json").write_text(json.dumps({"command": {"ship": {"template": template}}}))
    asked = {"info": {"role": "user"}, "parts": [{"type": "text", "text": prompt}]}
    ingest(project, asked, {"info": {"role": "assistant", "path": {"root": str(project.path)}}, "parts": []})
    assert said(project) == ([kept] if kept else [])
