"""Drafting a skill with a model: the request for an episode, and the drafts in its reply that the talk bears out."""

import re
from collections.abc import Callable
from copy import copy

from memory_skills.capture.guidance import read_guidance
from memory_skills.learn.known import Known
from memory_skills.learn.model.evidence import passage_with
from memory_skills.learn.model.replies import Amended, Drafted, Procedures
from memory_skills.learn.model.summarize import both_ends
from memory_skills.learn.operations import Propose
from memory_skills.learn.procedures.commands import (
    blocks_in,
    code_in,
    commands_in,
    kind_of,
    lines_of,
    ordered_in_prose,
    parts_of,
    prose_of,
    without_source_code,
)
from memory_skills.learn.procedures.episodes import Episode, Exchange
from memory_skills.recall.index import Excerpt
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import FORGOTTEN
from memory_skills.store.files import Json
from memory_skills.store.front_matter import without_front_matter
from memory_skills.store.journal import USER
from memory_skills.store.procedures import skill_text
from memory_skills.text.plain import one_line, shorten, visible
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import without_statements
from memory_skills.text.words import without_accents

_TALK_CHARS, _MAX_MESSAGE_CHARS = 8000, 3000
_MAX_COMMANDS, _MAX_OTHER_SKILLS = 20, 40
_MAX_NAME_CHARS, _MAX_DESCRIPTION_CHARS, _MAX_SKILL_CHARS = 56, 1000, 12_000
_UNSEEN = ("<!--", "!`", "```!")  # a viewer hides the first, and Claude Code runs the others as the skill loads
_ADDRESS = r"\b[a-z]+://[^\s`)>\"']*[\w/]"


class Drafting:
    def __init__(self, episode: Episode, known: Known) -> None:
        guidance, retired = read_guidance(known.layout), Retired(known.index)

        def is_unwanted(turn: Exchange, text: str) -> bool:
            fact = retired.behind(Excerpt(0, turn.sitting.session, turn.time, USER, "", text, 0))
            return guidance.forbids(text) or (fact is not None and fact.status == FORGOTTEN)

        self._turns = [_without(turn, is_unwanted) for turn in episode.turns]
        self._skills = episode.skills
        others = sorted(path.parent.name for path in known.layout.project_skills.glob("*/SKILL.md"))
        sessions = list(dict.fromkeys(turn.sitting for turn in self._turns))
        room = min(_TALK_CHARS // (2 * len(self._turns)), _MAX_MESSAGE_CHARS)
        shown: Json = {
            "never_record": guidance.never,
            "skills": {name: without_front_matter(text).strip() for name, text in self._skills.items()},
            "other_skills": [n for n in others if n not in self._skills and n[:3] != "mem"][:_MAX_OTHER_SKILLS],
            "episode": [{"session": sessions.index(turn.sitting) + 1} | _shown(turn, room) for turn in self._turns],
        }
        self.data = {name: value for name, value in shown.items() if value}

    def proposals_in(self, reply: Procedures) -> list[Propose]:
        proposals = [*map(self._amended, reply.changes), *map(self._drafted, reply.new)]
        return [each for each in proposals if each and len(each.text) <= _MAX_SKILL_CHARS]

    def _drafted(self, draft: Drafted) -> Propose | None:
        """One command that was not said spoils the draft: without that step it would be another procedure."""
        name, description = _slug(draft.name), shorten(one_line(draft.description), _MAX_DESCRIPTION_CHARS)
        commands = [line for step in draft.steps for line in lines_of(step.command)]
        is_taught = self._was_typed(draft.user_said)
        if not (name and description and len(set(commands)) > 1 and all(map(self._was_said, commands))):
            return None
        body = _body(draft, name)
        if not (is_taught or self._was_repeated(commands)) or not self._is_grounded(f"{description}\n{body}", ""):
            return None
        return Propose(name, skill_text(name, redact(description), redact(body)), is_taught=is_taught)

    def _amended(self, change: Amended) -> Propose | None:
        """Only the passages that it names change, so a person's edits elsewhere stay."""
        before = self._skills.get(change.skill, "")
        body = without_front_matter(before)
        head = before.removesuffix(body)
        for edit in change.edits:
            if not edit.old or body.count(edit.old) != 1:
                return None
            body = body.replace(edit.old, redact(visible(edit.new)))
        has_cause = self._was_typed(change.user_said) or any(turn.fixes for turn in self._turns)
        fences = len(re.findall("```|~~~", body))
        if head + body == before or not has_cause or fences % 2 or not self._is_grounded(body, before):
            return None
        return Propose(change.skill, head + body, before)

    def _is_grounded(self, text: str, before: str) -> bool:
        """A line of a block has to be a whole command of the talk. Other code, and any address, has to be in it."""
        in_blocks = set(blocks_in(text)) - set(blocks_in(before))
        mentions = {*code_in(text), *ordered_in_prose(text), *re.findall(_ADDRESS, text)} - in_blocks
        is_hidden = any(text.count(mark) > before.count(mark) for mark in _UNSEEN)
        known = one_line(before)
        return (
            not is_hidden
            and all(map(self._was_said, in_blocks))
            and all(m in known or self._was_named(m) for m in mentions)
        )

    def _was_said(self, command: str) -> bool:
        is_cut = command.replace('\\"', "").count('"') % 2  # the first line of a longer one
        return not is_cut and all(any(_holds(turn, part) for turn in self._turns) for part in parts_of(command))

    def _was_named(self, code: str) -> bool:
        return any(
            code in one_line(" ".join([turn.typed, *turn.ran, *turn.failures, *turn.fixes]))
            or (code in one_line(turn.reply) and not turn.was_pasted(code))
            for turn in self._turns
        )

    def _was_typed(self, quote: str) -> bool:
        return any(passage_with(quote, turn.typed) for turn in self._turns)

    def _was_repeated(self, commands: list[str]) -> bool:
        steps = {kind_of(part) for command in commands for part in parts_of(command)}
        again = [step for step in steps if sum(step in turn.steps for turn in self._turns) > 1]
        return len(again) > 1 and 2 * len(again) >= len(steps)


def _holds(turn: Exchange, command: str) -> bool:
    """Whole, since `git push` is not `git push --dry-run`. In plain words nothing shows where a command ends."""

    def among(lines: list[str]) -> bool:
        return any(command in parts_of(line) for line in lines)

    if among([*code_in(turn.typed), *turn.worked]):
        return True
    in_words = rf"(?a)(?<![\w./-]){re.escape(command)}(?![\w/=:-]|[.]\w| -{{1,2}}\w)"
    is_agents = among(code_in(turn.reply)) and not turn.was_pasted(command)
    return is_agents or re.search(in_words, one_line(prose_of(turn.typed))) is not None


def _without(turn: Exchange, is_unwanted: Callable[[Exchange, str], bool]) -> Exchange:
    """What has been forgotten or forbidden since it was said is not sent again."""

    def cleaned(text: str) -> str:
        return without_statements(text, lambda sentence: is_unwanted(turn, sentence))

    def allowed(lines: list[str]) -> list[str]:
        return [line for line in lines if not is_unwanted(turn, line)]

    kept = copy(turn)
    kept.typed, kept.reply = cleaned(turn.typed), cleaned(without_source_code(turn.reply))
    kept.ran, kept.failures, kept.fixes = allowed(turn.ran), allowed(turn.failures), allowed(turn.fixes)
    return kept


def _shown(turn: Exchange, room: int) -> Json:
    reply = both_ends(turn.reply, room)
    fields = {
        "user": both_ends(turn.typed, max(room, _MAX_MESSAGE_CHARS * bool(turn.typed_steps))),
        "failed": (turn.fixes or turn.failures)[-3:],
        "ran": list(dict.fromkeys(turn.ran))[-_MAX_COMMANDS:],
        "agent": reply,
        "agent_also_named": [line for line in commands_in(turn.reply) if line not in one_line(reply)][:_MAX_COMMANDS],
    }
    return {name: value for name, value in fields.items() if value}


def _slug(name: str) -> str:
    """Of two words or more: a single one may be a command of the agent itself, such as /review."""
    slug = "-".join(re.findall(r"[a-z0-9]+", without_accents(name.lower())))[:_MAX_NAME_CHARS].strip("-")
    slug = f"how-to-{slug}" if slug and ("-" not in slug or slug.startswith(("memory-", "memskills-"))) else slug
    return slug[:_MAX_NAME_CHARS].strip("-")


def _body(draft: Drafted, name: str) -> str:
    lines = [f"# {_plain(draft.title) or name}", "", "## Steps", ""]
    for number, step in enumerate(draft.steps, 1):
        margin = " " * len(f"{number}. ")
        block = ["```sh", *commands, "```"] if (commands := lines_of(step.command)) else []
        lines += [f"{number}. {_plain(step.do)}", *(margin + line for line in block)]
    traps = [f"- {_plain(trap)}" for trap in draft.traps if _plain(trap)]
    return "\n".join([*lines, *(["", "## Traps", "", *traps] if traps else [])]) + "\n"


def _plain(text: str) -> str:
    return re.sub("```+|~~~+", "", one_line(text)).replace("!`", "! `")
