"""Seeded properties of the parsers and of the store, and what fuzzing found."""

import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from memory_skills.store.bullets import format_bullet, parse_bullet
from memory_skills.store.description import has_broken_header
from memory_skills.store.facts import Fact
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.plain import one_line
from tests.driver import Project, message, texts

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


class Crash(BaseException):
    """No handler of the product's catches it."""


@contextmanager
def crash_at(step):
    """Stop before the file system's `step`th rename or removal, as a killed process would."""
    steps = count()

    def or_crash(act):
        def step_(*arguments, **options):
            if next(steps) >= step:
                raise Crash
            return act(*arguments, **options)

        return step_

    with mock.patch.multiple(Path, replace=or_crash(Path.replace), unlink=or_crash(Path.unlink)):
        yield


def crashes(act, step):
    with suppress(Crash), crash_at(step):
        act()
        return False
    return True


def unrelated(number):
    """No two share a word, so none repeats or corrects another."""
    a, b, c = (f"{stem}{'bcdfghjklm'[number // 10 % 10]}o{'bcdfghjklm'[number % 10]}" for stem in ("Zar", "vel", "Qui"))
    return f"{a} {b}ix {c}ux."


CRASHES = st.none() | st.integers(0, 14)


class MemoryAgainstASet(RuleBasedStateMachine):
    """The model: a set of facts, a set that is queued, and the facts before the last change."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.project = Project.create(Path(self.folder.name) / "project")
        self.memory = self.project.init()
        self.fresh = map(unrelated, count())
        self.facts, self.queued, self.before = set(), set(), None

    def teardown(self):
        try:
            self.memory.consolidate()
            assert sorted(texts(self.memory)) == sorted(self.facts | self.queued)
        finally:
            self.folder.cleanup()

    def change(self, act, after, crash=None):
        """A change that crashed has happened wholly, or not at all."""
        if crash is None:
            act()
        elif crashes(act, crash) and set(texts(self.memory)) == self.facts:
            return
        if after != self.facts:
            self.before, self.facts = self.facts, after

    def pick(self, place):
        return sorted(self.memory.facts(), key=lambda fact: fact.text)[place % len(self.facts)]

    @rule()
    def record(self):
        self.queued.add(text := next(self.fresh))
        assert self.memory.record([message(f"Remember that {text}")] * 2).added == 1

    @rule(crash=CRASHES)
    def consolidate(self, crash):
        self.change(self.memory.consolidate, self.facts | self.queued, crash)
        self.queued -= self.facts

    @rule(crash=CRASHES)
    def add(self, crash):
        text = next(self.fresh)
        self.change(lambda: self.memory.add(text), self.facts | {text}, crash)

    @rule(category=st.sampled_from(["knowledge", "lessons"]))
    def type_a_line(self, category):
        text, path = next(self.fresh), self.project.skill(category)
        self.change(lambda: path.write_bytes(path.read_bytes() + f"* {text}\n".encode()), self.facts | {text})

    @precondition(lambda self: self.facts)
    @rule(place=st.integers(0, 9))
    def delete_a_line(self, place):
        fact = self.pick(place)
        path = self.project.skill(fact.category)
        rest = path.read_bytes().replace(f"{fact.bullet}\n".encode(), b"")
        self.change(lambda: path.write_bytes(rest), self.facts - {fact.text})

    @precondition(lambda self: self.facts)
    @rule(place=st.integers(0, 9), crash=CRASHES)
    def forget(self, place, crash):
        fact = self.pick(place)
        self.change(lambda: self.memory.forget(fact.id), self.facts - {fact.text}, crash)

    @precondition(lambda self: self.before is not None)
    @rule(crash=CRASHES)
    def undo(self, crash):
        self.change(self.memory.undo, self.before, crash)

    @invariant()
    def holds_each_fact_once(self):
        assert sorted(texts(self.memory)) == sorted(self.facts)


TestMemoryAgainstASet = MemoryAgainstASet.TestCase
TestMemoryAgainstASet.settings = settings(max_examples=6, stateful_step_count=15)


@pytest.mark.parametrize("action", ["consolidate", "forget", "undo", "restore"])
def test_a_crash_at_any_step_leaves_the_change_whole_or_not_begun(project, action):
    memory, fresh = project.memory, map(unrelated, count())
    for step in count():
        fact = memory.add(next(fresh))
        before = set(texts(memory))
        after, act = before - {fact.text}, memory.undo
        if action == "forget":
            act = lambda: memory.forget(fact.id)  # noqa: B023, E731
        elif action == "restore":
            memory.forget(fact.id)
            before, after, act = after, before, lambda: memory.restore(fact.id)  # noqa: B023
        elif action == "consolidate":
            memory.record([message(f"Remember that {(text := next(fresh))}")])
            after, act = before | {text}, memory.consolidate
        has_crashed = crashes(act, step)
        assert sorted(texts(memory)) in (sorted(before), sorted(after))
        if action == "consolidate":
            memory.consolidate()
        if action == "consolidate" or not has_crashed:
            assert sorted(texts(memory)) == sorted(after)
        if not has_crashed:
            break
    assert step > 4 and memory.status().problems == []
