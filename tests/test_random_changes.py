"""Random changes of every kind, against a plain model of what should hold after each."""

import os
import random
from itertools import count

import pytest

from tests.driver import message, texts, unrelated

ACTIVE = "active"
PENDING = "pending"
SUPERSEDED = "superseded"
FORGOTTEN = "forgotten"
REJECTED = "rejected"


class Run:
    """The model is each text's status, what it corrected, whether it is marked for the team, and the state before."""

    def __init__(self, project, seed):
        self.project, self.memory, self.chance = project, project.memory, random.Random(seed)
        self.fresh = map(unrelated, count())
        self.status, self.corrects, self.marks = {}, {}, {}
        self.purged, self.before = set(), None

    def pick(self, *statuses):
        """A text, and the fact that has it."""
        text = self.chance.choice(sorted(text for text, status in self.status.items() if status in statuses))
        listed = FORGOTTEN if self.status[text] == REJECTED else self.status[text]
        return text, next(fact for fact in self.memory.facts(status=listed) if fact.text == text)

    def has(self, *statuses):
        return not set(statuses).isdisjoint(self.status.values())

    def add(self):
        self.status[self.memory.add(next(self.fresh), self.chance.choice(["knowledge", "lessons"])).text] = ACTIVE

    def learn(self):
        self.memory.record([message(f"Remember that {(text := next(self.fresh))}", len(self.status))])
        self.memory.consolidate(share=False)
        self.status[text] = ACTIVE

    def propose(self):
        self.status[self.memory.add(next(self.fresh), "preferences", agent=True).text] = PENDING

    def approve(self):
        text, fact = self.pick(PENDING)
        self.memory.approve(fact)
        self.status[text] = ACTIVE

    def reject(self):
        text, fact = self.pick(PENDING)
        self.memory.reject(fact)
        self.status[text] = REJECTED

    def update(self):
        text, fact = self.pick(ACTIVE)
        new = self.memory.update(fact, next(self.fresh)).text
        self.status |= {text: SUPERSEDED, new: ACTIVE}
        self.corrects[new] = text
        self.marks |= {new: self.marks[text]} if text in self.marks else {}

    def forget(self):
        text, fact = self.pick(ACTIVE)
        self.memory.forget(fact)
        self.status[text] = FORGOTTEN

    def restore(self):
        text, fact = self.pick(FORGOTTEN, SUPERSEDED, REJECTED)
        self.memory.restore(fact)
        self.status[text] = PENDING if self.status[text] == REJECTED else ACTIVE
        self.corrects = {new: old for new, old in self.corrects.items() if old != text}
        if self.status.get(self.corrects.get(text)) == ACTIVE:
            self.status[self.corrects[text]] = SUPERSEDED

    def share(self):
        text, fact = self.pick(ACTIVE)
        self.marks[text] = not self.memory.is_shared(fact) if self.memory.has_team else not self.marks.get(text)
        self.memory.share(fact, shared=self.marks[text])

    def type_a_line(self):
        path = self.memory._layout.path("memory-knowledge/SKILL.md")
        path.write_bytes(path.read_bytes() + f"* {(text := next(self.fresh))}\n".encode())
        self.status[text] = ACTIVE

    def delete_a_line(self):
        text, fact = self.pick(ACTIVE)
        if self.memory.has_team:  # a line that is taken out before it is committed only stays private
            self.memory.forget(fact)
        else:
            path = self.project.skill(fact.category)
            path.write_bytes(path.read_bytes().replace(f"{fact.bullet}\n".encode(), b""))
        self.status[text] = FORGOTTEN

    def purge(self):
        text, fact = self.pick(ACTIVE, FORGOTTEN)
        self.memory.purge(fact)
        while self.status.pop(text, None):
            self.purged.add(text)
            text = old if self.status.get(old := self.corrects.get(text)) != ACTIVE else None

    def undo(self):
        self.memory.undo()
        status, corrects, marks = self.before
        new = {
            text: REJECTED if now == PENDING else FORGOTTEN for text, now in self.status.items() if text not in status
        }
        self.corrects = corrects | {text: self.corrects[text] for text in new if text in self.corrects}
        self.marks = marks | {text: self.marks[text] for text in new if text in self.marks}
        self.status = status | new

    def consolidate(self):
        self.memory.consolidate()
        if self.memory.has_team:
            self.project.git("add", "--all")
            self.project.git("commit", "-qm", "Learn", "--allow-empty")
            lines = self.project.git("grep", "-h", "", "--", "*/SKILL.md")
            usual = {fact.text for fact in self.memory.facts() if fact.category != "preferences"}
            wanted = {text for text in self.held(ACTIVE) if self.marks.get(text, text in usual)}
            assert {text for text in {*self.status, *self.purged} if text in lines} == wanted

    def held(self, status):
        return sorted(text for text in self.status if self.status[text] == status)

    def step(self):
        steps = [self.add, self.learn, self.propose, self.type_a_line, self.consolidate]
        steps += [self.update, self.update, self.forget, self.share, self.delete_a_line, self.purge] * self.has(ACTIVE)
        steps += [self.approve, self.reject] * self.has(PENDING) + [self.undo] * 2 * bool(self.before)
        steps += [self.restore] * 2 * self.has(FORGOTTEN, SUPERSEDED, REJECTED)
        step, before = self.chance.choice(steps), (dict(self.status), dict(self.corrects), dict(self.marks))
        step()
        print(step.__name__, set(self.status.items()) - set(before[0].items()))
        self.before = None if step in (self.purge, self.consolidate, self.undo) else before

    def check(self):
        memory, active = self.memory, self.held(ACTIVE)
        assert sorted(texts(memory)) == active and sorted(texts(memory, status=PENDING)) == self.held(PENDING)
        layout, every = memory._layout, sorted({*self.status, *self.purged})
        if not memory.has_team:  # where a tracked line may wait to be taken out
            files = "".join(layout.path(name).read_text("utf-8") for name in layout.skill_files() if "SKILL" in name)
            assert [text for text in every if text in files] == active
        brief = memory.brief(20_000).text
        assert [text for text in every if text in brief] == active
        for text in every:
            lines = [line for line in memory.load(text.lower()).text.splitlines() if text in line]
            assert any("superseded" not in line for line in lines) == (text in active), (text, lines)
            assert not lines or self.status.get(text) in (ACTIVE, SUPERSEDED), (text, lines)


@pytest.mark.parametrize("has_team", [False, True])
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_the_files_the_list_the_brief_and_load_agree_with_the_model(project, seed, has_team):
    if has_team:
        project.run("init", "--share", "--host", "claude")
    run = Run(project, 2 * seed + has_team)
    for _ in range(40):
        run.step()
        run.check()
    assert has_team or [text for text in run.purged if project.files_holding(text)] == []
