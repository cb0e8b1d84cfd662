"""Which turns may hold a procedure. No model is asked here, so a session without a sign of one costs nothing."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from memory_skills.capture.commands import RAN, is_looking
from memory_skills.learn.procedures.commands import code_in, commands_in, kind_of, parts_of, typed_with_code
from memory_skills.recall.recaps import Sitting
from memory_skills.store.journal import AGENT, FAILED, FIXED, USER, Message
from memory_skills.text.changes import names_a_change
from memory_skills.text.plain import digest
from memory_skills.text.sentences import is_rule, split_sentences
from memory_skills.text.words import terms

_TAUGHT_STEPS, _REPEATED_STEPS = 2, 3
_AROUND = 3  # turns on either side of "this is how we do it"
_MAX_TURNS, _MAX_SKILLS = 10, 3
_TEACHING = (
    r"(?i)\b(?:how (?:we|i) |(?:remember|learn|note|save|write down) (?:how|this|that|these|those|the steps)"
    r"|(?:as|into|it|that|this) a skill|procedure|runbook|routine|(?:next|every|each) time|вот как|так мы|запомни"
    r"|процедур|so machen wir|merk dir|ablauf|procédure|voici comment|procedim|así (?:es como|hacemos)|é assim que)"
    r"|手順|やり方|覚えて|流程|步骤|记住|절차|기억해"
)


@dataclass(eq=False)
class Exchange:
    """A prompt, and all that the agent did about it."""

    sitting: Sitting
    time: str
    earlier: "Exchange | None"
    key: str
    prompt: str = ""
    ran: list[str] = field(default_factory=list)  # commands that worked
    failures: list[str] = field(default_factory=list)
    fixes: list[str] = field(default_factory=list)  # what failed, and the form that worked
    reply: str = ""

    @property
    def worked(self) -> list[str]:
        return self.ran + [code for fix in self.fixes for code in code_in(fix)[-1:]]

    @cached_property
    def typed(self) -> str:
        return typed_with_code(self.prompt)

    @cached_property
    def typed_steps(self) -> set[str]:
        return _kinds(commands_in(self.typed)) if commands_in(self.prompt) else set()

    @cached_property
    def run_steps(self) -> set[str]:
        return _kinds(part for command in self.worked for part in parts_of(command) if not is_looking(part))

    @cached_property
    def steps(self) -> set[str]:
        return self.typed_steps | self.run_steps | _kinds(commands_in(self.reply))

    def was_pasted(self, code: str) -> bool:
        """Whether it came into the session within someone else's text, from which the agent may only have copied it."""
        turn: Exchange | None = self
        while turn and not (code in " ".join(turn.prompt.split()) and code not in " ".join(turn.typed.split())):
            turn = turn.earlier
        return turn is not None


@dataclass(frozen=True)
class Episode:
    turns: list[Exchange]
    skills: dict[str, str]  # the learned skills that these turns may correct, by name
    marks: list[str]  # by which it is known not to ask about the same again


def exchanges_in(messages: Iterable[Message]) -> list[Exchange]:
    found: list[Exchange] = []
    last: dict[str, Exchange] = {}
    for message in messages:
        if message.role == USER or message.session not in last:
            sitting = Sitting(message.session, message.host, message.model)
            last[message.session] = Exchange(sitting, message.time, last.get(message.session), message.id)
            found.append(last[message.session])
        turn = last[message.session]
        if message.role == USER:
            turn.prompt = message.content
        elif message.role == AGENT:
            turn.reply = f"{turn.reply}\n{message.content}".lstrip("\n")
        else:
            {RAN: turn.ran, FAILED: turn.failures, FIXED: turn.fixes}.get(message.role, []).append(message.content)
    return found


def find_episode(
    session: list[Exchange],
    others: list[Exchange],
    skills: Mapping[str, str],
    settled: Collection[str],
    is_new: Callable[[str], bool],
) -> Episode | None:
    """`settled` has the texts of all skills and drafts, rejected ones too."""
    fresh = [place for place, turn in enumerate(session) if is_new(turn.key)]
    corrections = {p: names for p in fresh if (names := [n for n in skills if _may_correct(session[p], n, skills[n])])}
    told = [turn for place in corrections for turn in session[max(place - 1, 0) : place + 1]]
    told += [turn for place in fresh for turn in _lesson_at(session, place)]
    covered = _kinds(command for text in settled for command in commands_in(text))
    repeated, marks = _repetition(session, others, covered, is_new)
    turns = list(dict.fromkeys([*reversed(told), *repeated]))[:_MAX_TURNS]
    if not turns:
        return None
    steps = {step for turn in turns for step in turn.steps}
    names = [name for some in corrections.values() for name in some]
    names += [name for name, text in skills.items() if steps & _kinds(commands_in(text))]
    order = {turn: place for place, turn in enumerate([*others, *session])}
    shown = {name: skills[name] for name in list(dict.fromkeys(names))[:_MAX_SKILLS]}
    return Episode(sorted(turns, key=order.__getitem__), shown, marks + [turn.key for turn in turns if turn in told])


def _lesson_at(session: list[Exchange], place: int) -> list[Exchange]:
    """The user spells out several commands, or says that this is how it is done with several close by."""
    turn = session[place]
    if re.search(_TEACHING, turn.prompt) and re.search(_TEACHING, turn.typed):
        near = [each for each in session[max(place - _AROUND, 0) : place + _AROUND + 1] if each.steps or each is turn]
        return near if len({step for each in near for step in each.steps}) >= _TAUGHT_STEPS else []
    return [turn] if len(turn.typed_steps) >= _TAUGHT_STEPS else []


def _repetition(
    session: list[Exchange], others: list[Exchange], covered: set[str], is_new: Callable[[str], bool]
) -> tuple[list[Exchange], list[str]]:
    """The fewest turns that show each repeated step twice, if enough of those steps have not been asked about."""
    own = {step for turn in session for step in turn.steps} - covered
    turns = [turn for turn in [*others, *session] if turn.steps & own] if len(own) >= _REPEATED_STEPS else []
    wanted = Counter({step: 2 for step, count in Counter(s for t in turns for s in t.steps & own).items() if count > 1})
    # What was only talked about is asked about again once it has been run.
    run = Counter(step for turn in turns for step in turn.run_steps)
    marks = [digest(step, str(run[step] > 1)) for step in sorted(wanted)]
    if len(wanted) < _REPEATED_STEPS or sum(map(is_new, marks)) < _TAUGHT_STEPS:
        return [], []
    chosen: list[Exchange] = []
    while wanted and len(chosen) < _MAX_TURNS:
        best = max(
            reversed(turns), key=lambda turn: (len(turn.steps & wanted.keys()), len(turn.run_steps & wanted.keys()))
        )
        turns.remove(best)
        chosen.append(best)
        wanted -= Counter(best.steps)
    return chosen, marks


def _may_correct(turn: Exchange, name: str, text: str) -> bool:
    steps = _kinds(commands_in(text))
    if any(steps & _kinds(commands_in(fix)) for fix in turn.fixes):
        return True
    # One shared word or command is chance: most sessions add something, and run the tests.
    in_use = steps & (turn.steps | (turn.earlier.steps if turn.earlier else set()))
    title = " ".join(re.findall("(?m)^# (.*)", text)[:1])
    own = set(terms(f"{name.replace('-', ' ')} {title}"))
    if turn.typed_steps:
        return bool(in_use or own.intersection(terms(turn.typed)) or _openings(steps) & _openings(turn.typed_steps))
    about = (each for each in split_sentences(turn.typed) if len(in_use) > 1 or len(own.intersection(terms(each))) > 1)
    return any(names_a_change(sentence) or is_rule(sentence) for sentence in about)


def _openings(steps: set[str]) -> set[str]:
    return {" ".join(step.split()[:2]) for step in steps}


def _kinds(commands: Iterable[str]) -> set[str]:
    return set(map(kind_of, commands))
