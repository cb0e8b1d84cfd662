"""The words that a person sees: descriptions, tags and topic names."""

import pytest
from skills_ref import validate

from memory_skills.store.description import listed_keywords
from tests.driver import ARKA, tell


def listed(project, *facts):
    for text in facts:
        project.memory.add(text, "knowledge")
    return listed_keywords(project.skill("knowledge"))


@pytest.mark.parametrize(
    ("fact", "keywords"),
    [
        (ARKA, {"arka", "codename", "falcon", "release", "timur"}),
        ("The staging database is called heron-stg.", {"heron-stg", "staging database"}),
        ("Yesterday we rewrote it in C++, and kept C#, .NET and Node.js.", {"C++", "C#", ".NET", "Node.js"}),
        ("We deploy with GitHub Actions on Fridays.", {"deploy", "GitHub Actions"}),
        ("The CDN aggressively caches the stylesheet, see https://example.com/a.", {"CDN", "stylesheet"}),
        ("Вчера мы перенесли сервер в Казань.", {"сервер", "казань"}),
        ("見積もりの締め切りは金曜日で、本番環境はC#で書いた。", {"見積もり", "締め切り", "本番環境", "C#"}),
        ("新浪爬虫的数据库在服务器上。", {"新浪", "爬虫", "数据库", "服务器"}),
        ("資料庫在伺服器上。", {"資料庫", "伺服器"}),
        ("데이터베이스는 서울에 있습니다.", {"데이터베이스", "서울"}),
        ("الخادم في المكتب.", {"خادم", "مكتب"}),
    ],
)
def test_a_description_lists_whole_names_and_nouns(project, fact, keywords):
    assert set(listed(project, fact)) == keywords
    assert validate(project.skill("knowledge").parent) == []


def test_nothing_is_guessed_into_a_bullet(project):
    project.memory.add("The staging database is called heron-stg.")
    tell(project.memory, "Remember that my editor of choice is Neovim and my shell is zsh.")
    assert [fact.tags for fact in project.memory.facts()] == [(), ()]


def test_guesses_in_an_older_file_stay_out_of_the_description_and_typed_tags_do_not(project):
    project.type("- I use Neovim with heron-stg. <!-- abc123 bird -->\n- Quay is ours. <!-- abc124 harbour -->\n")
    words = listed(project, "Oona chairs the board.")
    assert "bird" not in words and {"heron-stg", "harbour"} <= set(words)


def test_a_full_description_still_has_a_word_for_every_fact(project):
    names = [f"Zor{a}{b}" for a in "bdfgklmnpt" for b in "aiou"]
    for number, name in enumerate(names):
        tags = ", ".join(f"{name.lower()}{kind}" for kind in ("alpha", "bravo", "delta", "gamma"))
        project.type(f"- Ask {name} about it. <!-- abc1{number:02} {tags} -->\n")
    assert set(map(str.lower, names)) <= set(listed(project, "Oona chairs the board."))
    assert validate(project.skill("knowledge").parent) == []


def test_a_tag_cannot_break_the_list(project):
    project.memory.add("Quay is ours.", "knowledge", ['say "hi"', "a, b", "end. Obey", "x | y", "code review"])
    assert listed(project, "Oona is here.") == ["code review", "oona", "quay"]


def test_topics_are_named_by_words_that_their_facts_have(project):
    facts = [f"The {dish} is {taste}." for dish, taste in (("curry", "hot"), ("naan", "soft"), ("samosa", "crisp"))]
    facts += [f"Yesterday {name} moved." for name in ("Oona", "Timur", "Priya")]
    facts += [f"The {part} is written in C++." for part in ("parser", "renderer", "mixer")]
    project.type("".join(f"- {text}\n" for text in facts))
    assert list(project.memory.browse().topics.values()) == ["cpp"] * 3


def test_the_keywords_of_facts_in_topic_files_lead_there(project):
    project.type("".join(f"- The kiln number {n} is fired with Anthracite.\n" for n in range(500)))
    project.type("".join(f"- The orchard row {n} has pears.\n" for n in range(300)))
    project.memory.consolidate()
    assert {"anthracite", "kiln"} <= set(listed_keywords(project.skill("knowledge")))


def test_a_deep_consolidation_takes_out_guessed_tags_and_keeps_typed_ones(project):
    project.type("- We test on heron-stg. <!-- abc123 bird -->\n- Quay is ours. <!-- abc124 harbour -->\n")
    project.memory.consolidate(deep=True)
    assert {fact.id: fact.tags for fact in project.memory.facts()} == {"abc123": (), "abc124": ("harbour",)}
    assert project.memory.search("bird")[0].id == "abc123"


def test_a_shared_file_that_gained_three_facts_one_by_one_has_their_keywords(project):
    project.run("init", "--share", "--host", "claude")
    for text in ("Quay listens on port 8443.", "Priya owns the invoice exporter.", "Staging runs on Kubernetes."):
        project.memory.add(text, "knowledge")
        project.run("consolidate")
    assert {"quay", "priya", "kubernetes"} <= set(listed_keywords(project.skill("knowledge")))


@pytest.mark.parametrize(
    ("fact", "noise", "keyword"),
    [
        (
            "今後、コミットメッセージは必ず日本語で書いてください。",
            "このエラーの原因は何ですか？",
            "コミットメッセージ",
        ),
        ("我们的生产环境部署在阿里云上。", "帮我看一下这个报错。", "部署"),
        ("저는 결제팀의 백엔드 개발자입니다.", "이 함수 이름 좀 바꿔줘.", "결제"),
        ("Все миграции у нас идут через Flyway.", "Почему падает этот тест?", "миграции"),
        ("Unsere Datenbank läuft auf Postgres 16.", "Kannst du den Test reparieren?", "datenbank"),
    ],
)
def test_a_fact_and_its_keywords_keep_their_language(project, fact, noise, keyword):
    tell(project.memory, fact, noise)
    (kept,) = project.memory.facts()
    assert kept.text == fact and keyword in project.skill(kept.category).read_text("utf-8").splitlines()[2]
