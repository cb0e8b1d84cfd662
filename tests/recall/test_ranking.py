"""The right fact is found, among many and by other words."""

import pytest

from tests.driver import ARKA, lines_of, message, tell, type_bullets
from tests.recall.talk import talk


def test_the_one_fact_with_the_prompts_name_comes_first(project, memory):
    others = [f"The svc{n}x service is deployed with Argo and tested with pytest, stage {n}." for n in range(2000)]
    type_bullets(project, "knowledge", [*others, "Oona wrote Zanthorpe in Elixir."])
    assert "Zanthorpe" in lines_of(memory.load("Zanthorpe: how is it deployed and tested?"))[0]


def test_a_question_after_a_long_paste_is_heard(project, memory):
    type_bullets(project, "knowledge", [f"Host node{n}x sits in rack {n}." for n in range(200)])
    memory.add("Priya reviews each database migration.")
    paste = " ".join(f"Step {n} wrote chunk{n}z to spool{n}z." for n in range(100))
    assert "Priya" in memory.load(f"{paste}\nWho reviews a migration?").text


@pytest.mark.parametrize(
    ("fact", "prompt"),
    [
        ("All migrations go through goose.", "add a migration"),
        ("Passwords are hashed with argon2id.", "Implement password reset"),
        ("The tests fail unless TZ=UTC is set.", "run the tests"),
        ("CSV exports use semicolons.", "Support rang. People want their orders, so add a CSV export button today."),
    ],
)
def test_a_plain_request_gets_its_fact_however_often_that_was_talked_about(project, memory, fact, prompt):
    type_bullets(project, "knowledge", [fact, *(f"Host node{n}x sits in rack {n}." for n in range(60))])
    talk(memory, *["Hello.", f"About that: {prompt}, it went fine."] * 10)
    assert fact in memory.load(prompt).text


@pytest.mark.parametrize(
    ("fact", "prompt"),
    [
        ("Don't nitpick variable names.", "what kind of reviews do I like"),
        ("I write everything in Neovim.", "Which editor do I use?"),
        ("The retryPolicy is exponential.", "where is retry_policy set?"),
        ("Never edit src/gen/wire_format.go by hand.", "change the wire format"),
        ("部署必须先备份数据库。", "用Docker部署时要注意什么"),
        ("Docker images are built with Kaniko.", "用Docker部署时要注意什么"),
        ("本番デプロイは金曜日には絶対にしないでください。", "デプロイしてもいい曜日は？"),
        ("배포는 항상 화요일에 합니다.", "배포 요일이 언제야?"),
        ("Миграции базы запускаем только через Flyway.", "Как запустить миграцию?"),
        ("Die Rechnungen werden in Hamburg geprüft.", "Wer prüft eine Rechnung?"),
        ("Les déploiements passent par Argo.", "Comment faire un deploiement ?"),
    ],
)
def test_a_fact_is_found_by_other_words_by_parts_and_in_other_languages(memory, fact, prompt):
    tell(memory, ARKA)
    memory.add(fact)
    assert fact in memory.load(prompt).text


@pytest.mark.parametrize("as_facts", [True, False])
def test_a_rule_ranks_first_among_8000_notes_that_share_its_words(project, as_facts):
    rule = (
        "Before a deploy, run the migration check on staging, wait for the smoke "
        "tests to pass, and tell the on-call engineer in the release channel."
    )
    project.memory.add(rule, "preferences")
    notes = [f"Session {n}: deploy to staging after migration check {n * 7}." for n in range(8000)]
    if as_facts:
        type_bullets(project, "knowledge", notes)
    else:
        project.memory.record([message(note, session=f"n{n}") for n, note in enumerate(notes)])
    assert rule in lines_of(project.memory.load("deploy to staging: migration check?"))[0]
