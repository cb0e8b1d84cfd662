"""A secret that only the conversation shows to be one."""

import json
import subprocess
import sys

import pytest

from memory_skills.capture.discretion import Discretion
from memory_skills.store.journal import Journal
from memory_skills.store.locating import locate
from memory_skills.text.secrets import MASK, redact
from tests.driver import MEMSKILLS, message, texts
from tests.recording import journal_text, transcript

ASK = "I can't reach the staging database. What is the password?"
SECRET = "Tr0ub4dor" + "&3xQ"
TOKEN = "tg_auth_" + "k2Jd9sQp0LmZx7Ya"


def answered(question, answer):
    discretion = Discretion()
    discretion.reply(question)
    return redact(discretion.prompt(answer)), discretion


@pytest.mark.parametrize(
    ("question", "answer", "secret"),
    [
        *[
            (ASK, answer, secret)
            for answer in ("{}", "It's {}.", "sure, use `{}`", "{}\nAnd then run the tests.", "admin / {}")
            for secret in (SECRET, "hunter2", "swordfish", "P@ss:w0rd!", "$ecr3t(9)x", "839201")
        ],
        (ASK, "Log in with {} and then migrate, we deploy on Thursdays.", "Winter2026"),
        (ASK, "```\n{}\n```", "hunter2"),
        (ASK, "{}", "correct horse battery staple"),
        (ASK, 'It is "{}", without the quotes.', "open the door"),
        ("sudo is asking for a password.", "{}", "letmein"),
        *[(ASK, "{}", secret) for secret in ("#Winter24", "my_secret_pw", "blue-bird-42", "testing", "солнышко")],
        (ASK, "The one for staging is {}", "marmalade"),
        ("The keystore is password-protected. What is it?", "{}", "changeit"),
        ("What are the credentials?", "user: bob\npass: {}", "marmalade"),
        ("Can you send me the licence key?", "{}", "ABCD-EFGH-IJKL-MNOP"),
        ("Password:", "{}", "letmein"),
        ("To go on I need:\n- the host\n- the **password**", "db1, {}", "hunter2"),
        ("What should I set DB_PASSWORD to?", "{}", "hunter2"),
        ("Login failed: the password was rejected.", "oh, try {}", SECRET),
        ("Please paste your Mapbox API key.", "here you go: {}", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
        ("Could you share the bot token?", "{}", TOKEN),
        ("What's the PIN for the test card?", "it's {}", "4821"),
        ("Enter the 6-digit code from your phone.", "{}", "482 913"),
        ("Wie lautet das Passwort?", "Es ist {}", "sonnenblume"),
        ("Quel est le mot de passe ?", "C'est {}.", "tournesol"),
        ("¿Cuál es la contraseña?", "Es {}", "girasol77"),
        ("Preciso da senha do banco.", "é {}", "girassol"),
        ("Пришлите, пожалуйста, пароль от базы.", "вот: {}", "qwerty"),
        ("Введите код из SMS.", "{}", "55120"),
        ("データベースのパスワードを教えてください。", "{}です。", "himawari"),
        ("请提供数据库密码。", "是{}，谢谢", SECRET),
        ("비밀번호를 알려주세요.", "{}입니다", "hunter2"),
    ],
)
def test_the_answer_and_its_repetition_are_masked(question, answer, secret):
    masked, discretion = answered(question, answer.format(secret))
    assert masked == answer.format(MASK)
    repeated = discretion.reply(f"Signed in with **{secret}**. 値は{secret}です。")
    assert "Signed in" in repeated and not any(part in repeated for part in secret.split() if len(part) > 3)
    assert secret not in discretion.reply(f"I typed {secret} there.")
    assert secret not in json.dumps(discretion.state, ensure_ascii=False)


@pytest.mark.parametrize("markup", ["**{}**", "_{}_", "({})", "[`{}`]", "|{}|"])
def test_a_code_in_short_groups_is_masked_when_the_agent_repeats_it_in_markup(markup):
    _, discretion = answered("Enter the 6-digit code from your phone.", "482 913")
    assert discretion.reply(f"Used {markup.format('482 913')}.") == f"Used {markup.format(f'{MASK} {MASK}')}."


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        *[
            (ASK, answer)
            for answer in (
                *("I don't have it", "it's in 1Password", "use the one in .env", "skip", "No.", "Bitwarden"),
                *("It's in config/db2.yml", "use $DB_PASSWORD", "It's the same as on staging2", "It's expired"),
                *("Ask Timur, see OPS-1234", "Use OAuth2 instead", "It's on port 5432", "mail ops@example.com"),
                *("Great, now fix the footer.", "just use sqlite for now", "не знаю", "わかりません", "weiß ich nicht"),
                *(
                    "It's in the us-east-1 vault",
                    "run tests without database",
                    "DB_PASSWORD",
                    "one sec",
                    "use postgres16 in docker",
                ),
            )
        ],
        ("Should I hash the password with bcrypt or scrypt?", "bcrypt"),
        ("Which password manager do you use?", "Enpass"),
        ("Where is the password kept?", "Infisical"),
        ("What is the token lifetime in seconds?", "3600"),
        ("What should the primary key be?", "uuid7"),
        ("What is the name of the variable for the API key?", "MAPS_KEY_V2"),
        ("Which version should I pin?", "3.12"),
        ("The token refresh is fixed. Anything else?", "revert 9f8e7d6c5b4a"),
        ("What is the codename?", "Falcon9"),
    ],
)
def test_an_ordinary_answer_stays(question, answer):
    assert answered(question, answer)[0] == answer


def test_what_the_host_adds_does_not_hide_the_answer():
    opened = "<ide_opened_file>The user opened db.py.</ide_opened_file>"
    assert answered(ASK, f"{opened}\nswordfish")[0] == MASK


def test_the_answer_may_come_after_the_user_has_looked_it_up():
    _, discretion = answered(ASK, "let me look")
    discretion.reply("Take your time.")
    assert discretion.prompt(f"found it, {SECRET}") == f"found it, {MASK}"


TURNS = [
    ("user", "Migrate the staging database."),
    ("assistant", ASK),
    ("user", f"It's {SECRET}. Remember that invoices go out on Mondays."),
    ("assistant", f"I got in with {SECRET} and migrated."),
    ("user", f"Remember that {SECRET} also opens the harbour replica."),
]


def by_hooks(project):
    for role, text in TURNS:
        project.prompt(text) if role == "user" else project.hook("Stop", last_assistant_message=text)
    project.end_session()


def by_picker(project):
    question = {"question": ASK, "options": [{"label": "Skip"}]}
    response = {"questions": [question], "answers": {ASK: TURNS[2][1]}}
    project.hook("PostToolUse", tool_name="AskUserQuestion", tool_input={}, tool_response=response)
    project.hook("Stop", last_assistant_message=TURNS[3][1])
    project.end_session()


def by_transcript(project):
    turns = [(role, text, f"2026-03-05T10:0{minute}:00Z") for minute, (role, text) in enumerate(TURNS)]
    for count in (2, 3, 5):  # as `watch` sees it grow
        project.memory.ingest(transcript(*turns[:count]).encode())


def by_separate_calls(project):
    for role, text in TURNS:
        for _ in range(2):
            project.memory.record([{"role": role, "content": text}])


def by_separate_commands(project):
    for role, text in TURNS:
        project.run("ingest", "-", stdin=json.dumps(message(text, role=role)))


@pytest.mark.parametrize("way_in", [by_hooks, by_picker, by_transcript, by_separate_calls, by_separate_commands])
def test_it_is_stored_nowhere_and_the_rest_is_kept(project, way_in):
    way_in(project)
    project.memory.consolidate()
    assert project.files_holding(SECRET[:9]) + project.files_holding(SECRET[:9].lower()) == []
    assert "Mondays" in " ".join(texts(project.memory)) and "and migrated" in journal_text(project)


def test_the_secret_is_not_used_for_loading(project):
    project.memory.add("The swordfish service listens on port 7410.")
    assert "7410" in project.prompt("swordfish", session="other")
    project.turn("Migrate the database.", ASK)
    assert project.prompt("swordfish") == ""


def test_a_chosen_option_is_no_secret():
    asked = "Which password should I use?\n1. staging2: the one in the vault"
    assert Discretion().exchange([(asked, "staging2")])[1] == ("user", "staging2")


def test_a_conversation_given_again_adds_nothing(memory):
    turns = [("user", "deploy2"), ("assistant", "Deployed."), ("user", "<private>I am ill.</private> Again.")]
    rows = [{"session": "s", "role": role, "content": text} for role, text in [*turns, ("assistant", ASK)]]
    assert (memory.record(rows).added, memory.record(rows).added) == (3, 0)


@pytest.mark.parametrize("way_in", ["hooks", "record"])
def test_no_later_reply_can_paraphrase_a_private_passage(project, way_in):
    turns = [
        ("<private>I start chemotherapy in May.</private> Plan the sprint.", "Planned."),
        ("Remember that invoices go out on Mondays.", "Noted. I kept your cancer treatment free of deadlines."),
    ]
    for prompt, reply in turns:
        if way_in == "hooks":
            project.turn(prompt, reply)
        else:
            project.memory.record([message(prompt)])
            project.memory.record([message(reply, role="assistant")])
    project.turn("Hello.", "A new session is recorded.", session="two")
    project.end_session()
    assert (
        project.files_holding("cancer") == []
        and "Mondays" in journal_text(project)
        and "new session" in journal_text(project)
    )


def test_a_private_key_alone_silences_only_its_turn(project):
    project.turn(f"Sign in with <private>{TOKEN}</private>.", "Signed in.")
    project.turn("And now?", f"The job runs with {TOKEN}.")
    project.end_session()
    assert project.files_holding(TOKEN) == [] and "The job runs" in journal_text(project)


@pytest.mark.parametrize(
    "form",
    [
        *("{authToken: '%s'}", "auth:{authToken:'%s'}", "auth: {authToken: '%s'}", "setToken('%s')", "jwt: %s"),
        *("('token', '%s')", "token: b'%s'", "tokens: ['%s']", 'token=Some("%s")', "TOKEN_PROD=%s", "| token | %s |"),
        *("&quot;token&quot;:&quot;%s&quot;", "{name: 'API_TOKEN', value: '%s'}", "next=a%%3Ftoken%%3D%s"),
    ],
)
def test_a_labelled_token_in_a_log_is_masked(form):
    masked = redact(f"12:00:01 INFO {form % TOKEN} took 3 ms")
    assert TOKEN[-8:] not in masked and masked.endswith("took 3 ms")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_ingesting_one_line_needs_little_memory(project):
    command = ["sh", "-c", 'ulimit -v 409600 && exec "$@"', "sh", *MEMSKILLS, "ingest", "-"]
    subprocess.run(command, cwd=project.path, input=json.dumps(message("Hello.")), text=True, check=True)
    assert len(list(Journal(locate(project.path)).queued())) == 1


def test_a_corrected_password_is_masked_too(project):
    project.turn("Log in.", "What is the password?")
    project.turn("Ab1!firstone", "Login failed.")
    project.turn("sorry typo, it's Ub2!secondtwo")
    project.end_session()
    assert project.files_holding("secondtwo") == [] and "sorry typo" in journal_text(project)
