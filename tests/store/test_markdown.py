"""Seeded properties of the file and bullet parsers, and what fuzzing found."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_skills.store.bullets import format_bullet, parse_bullet
from memory_skills.store.description import has_broken_header
from memory_skills.store.facts import Fact
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.plain import one_line

PIECES = st.sampled_from(
    ["- a", "* b", "1. c", "  d", "```", "~~~", "<!--", "-->", "---", "k: v", "\n", "\n", "\r\n", " ", "é"]
)
MARKS = st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"-\0 \0"])


@given(MARKS, st.binary() | st.lists(PIECES).map("".join).map(str.encode))
def test_parsing_and_writing_keeps_every_byte(mark, data):
    file = MarkdownFile(mark + data)
    file.facts("memory-lessons/SKILL.md")
    file.edit()
    assert file.to_bytes() == mark + data


@given(st.lists(PIECES).map("".join))
def test_a_bullet_added_to_any_file_is_read_back_beside_the_others(text):
    file, bullet = MarkdownFile(text.encode()), "- New. (2026-01-01) <!-- abcdefg1 -->"
    before = file.bullets()
    file.edit(add=[bullet])
    assert file.bullets() == [*before, bullet]


AWKWARD = st.lists(
    st.text() | st.sampled_from(["<!-- abc123 -->", "<\\!--", "-->", " (2020-01-01)", ";", ",", "%3B", "- ", "--"])
)
LINES = AWKWARD.map("".join).map(one_line).filter(bool)


@given(LINES, st.lists(LINES, max_size=3))
def test_any_text_and_tags_stay_inside_their_bullet(text, tags):
    fact = Fact("abcdefg1", text, "lessons", time="2026-03-02T09:14:00+02:00", tags=tuple(tags))
    (bullet,) = MarkdownFile(f"{format_bullet(fact)}\n".encode()).bullets()
    assert parse_bullet(bullet, "memory-lessons/SKILL.md")._replace(file="", bullet="") == fact


def test_an_escape_in_a_comment_brings_back_no_control_character():
    fact = parse_bullet("- Q <!-- abcdefg2 a%1Cb%07; by=x%0Ay -->", "memory-lessons/SKILL.md")
    assert (fact.tags, fact.origin) == (("ab",), "x y")


def test_a_new_bullet_does_not_make_stray_zero_bytes_look_like_utf_16():
    file = MarkdownFile(b"\0-\0")
    file.edit(add=["- New."])
    assert MarkdownFile(file.to_bytes()).bullets() == ["- New."]


@pytest.mark.parametrize(
    ("bullet", "text", "time"),
    [
        ("- Quay runs. (2026-03-02) <!-- abcdefg2 --> On 7100.", "Quay runs. On 7100.", "2026-03-02"),
        ("- Quay runs. (2026-13-45)", "Quay runs. (2026-13-45)", ""),
        ("- Quay runs. (2026-03-02) <!-- abcdefg2; at=noon -->", "Quay runs.", "2026-03-02"),
    ],
)
def test_a_bullet_changed_by_hand_keeps_what_can_be_read(bullet, text, time):
    fact = parse_bullet(bullet, "memory-lessons/SKILL.md")
    assert (fact.text, fact.time) == (text, time)


@pytest.mark.parametrize("header", ["k: !!bool maybe", "k:\n" + "- " * 2000], ids=["bad tag", "deep"])
def test_front_matter_that_upsets_the_yaml_parser_counts_as_broken(header):
    assert has_broken_header(MarkdownFile(f"---\n{header}\n---\n".encode()))


def test_a_rule_followed_by_a_line_of_hashes_is_read_to_the_end():
    assert MarkdownFile(b"---\n" + b"#" * 80 + b"\n- a\n").bullets() == ["- a"]
