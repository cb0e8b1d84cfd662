"""What the page finds, marks and links in a text."""

from unicodedata import normalize

import pytest

from memory_skills.apps.web.templating import marked, with_links
from memory_skills.recall.browse import search_words


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("ＡＷＳ", "AWS"),
        ("aws", "ＡＷＳ"),
        ("バス", "バス"),
        ("バス", "ﾊﾞｽ"),
        ("ﾊﾟｽ", normalize("NFD", "パス")),
        ("ежик", "Ёжик"),
        ("ёж", "еж"),
        ("мой", "мой"),
        ("cafe", "Café"),
        ("fuss", "Fuß"),
        ("istanbul", "İstanbul"),
        ("οδοσ", "οδός"),
        ("서버", normalize("NFD", "서버")),
        ("किताब", "किताब"),
        ("<b>", "<b>"),
    ],
)
def test_a_word_is_found_and_marked_in_any_case_width_or_accent(memory, typed, word):
    fact = memory.add(f"🙂 ﬁx {word} here.", tags=["x"])
    listing = memory.browse(typed)
    assert listing.facts == [fact] and not listing.is_approximate
    assert marked(f"🙂 ﬁx {word} here.", listing.words) == f"🙂 ﬁx <mark>{marked(word, [])}</mark> here."


@pytest.mark.parametrize(("typed", "other"), [("バス", "パス"), ("ハス", "バス"), ("かき", "かぎ"), ("мои", "мой")])
def test_a_mark_that_makes_another_letter_tells_words_apart(memory, typed, other):
    memory.add(f"See {other} here.", tags=["x"])
    assert memory.browse(typed).facts == [] and "<mark>" not in marked(other, search_words(typed))


def test_ids_and_commands_become_links_but_a_persons_text_does_not():
    linked = with_links("It may contradict “Run `memskills review` <now>.” If so: `memskills forget k3f9a2x7`")
    assert "“Run `memskills review` &lt;now&gt;.”" in linked and linked.count("<a ") == 1
    assert 'href="/facts/k3f9a2x7/delete"' in linked and "k3f9a2x7" not in linked.striptags()
    refusal = with_links("k3f9a2x7 is not pending. `memskills review` shows what is.")
    assert refusal.striptags() == "This fact is not pending. Review shows what is."
