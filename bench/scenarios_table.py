"""What each system stores from the committed scenarios, and puts in front of the agent. No reader model is involved."""

from bench.results import percent
from bench.scenario import BRIEF_CHARS, PROMPT_CHARS, Scenario, holds
from bench.systems import System


def score(scenario: Scenario, system: System) -> dict[str, float]:
    now, stored = scenario.now, system.stored()
    brief = system.brief(BRIEF_CHARS, now)
    # A system without a brief may spend that budget on the question.
    budget = PROMPT_CHARS + (0 if brief else BRIEF_CHARS)
    asked = [check for check in scenario.checkpoints if check["type"] != "abstention"]
    contexts = [f"{brief}\n{system.load(check['question'], budget, now)}" for check in asked]
    lines = [text for _, text in stored]
    current = [fact for fact in scenario.facts.values() if not fact["superseded_by"]]
    kept = [fact for fact in current if holds("\n".join(lines), fact)]
    return {
        "checkpoints": percent(map(scenario.is_answerable, asked, contexts)),
        "silent": percent(not system.load(prompt, PROMPT_CHARS, now) for prompt in scenario.unrelated),
        "kept": percent(fact in kept for fact in current),
        "category": percent(
            any(kind == fact["category"] and holds(text, fact, 1) for kind, text in stored) for fact in kept
        ),
        "junk": percent(any(holds(line, noise) for line in lines) for noise in scenario.noise),
        "stale": percent(
            scenario.passes_as_current(lines, fact) for fact in scenario.facts.values() if fact["superseded_by"]
        ),
        "mean_chars": round(sum(map(len, contexts)) / len(contexts)),
    }
