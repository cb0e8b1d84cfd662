"""A small repository, and facts that name its code."""

from memory_skills.recall.code.notes import gone_from_code
from memory_skills.store.locating import locate
from tests.driver import context_of

TAX = "Amounts in src/billing/tax.py are whole cents."
ROUNDING = "round_half_even must get a Decimal."
FOLDER = "Petra reviews everything in src/billing/ on Mondays."
CODE = {
    "src/billing/tax.py": "RATE = 19\n\n\ndef round_half_even(amount):\n    return amount\n",
    "src/billing/gateway.ts": "export class PaymentGateway {\n  chargeCard(card: Card): void {\n  }\n}\n",
    "src/main.py": "# The class PostgreSQL talks to GitHub.\ndef main():\n    print(connect('PostgreSQL'))\n",
    "src/run.py": "with open(name) as file:\n    raise ValueError(file)\n",
    "docs/README.md": "Once there was round_half_even.\n",
    "README.md": "Shop\n",
}


def commit(project, files=()):
    for name, text in dict(files).items():
        (project.path / name).parent.mkdir(parents=True, exist_ok=True)
        (project.path / name).write_text(text, encoding="utf-8")
    project.git("add", "-A")
    project.git("commit", "-qm", "Work", "--allow-empty")


def know(project, *facts):
    project.type("".join(f"- {fact}\n" for fact in facts))
    project.memory.consolidate()


def gone(project):
    project.memory.consolidate()
    return {fact.text for fact in project.memory.facts() if fact.id in gone_from_code(locate(project.path))}


def read(project, name, session="one", **more):
    arguments = {"file_path": str(project.path / name)}
    return context_of(project.hook("PostToolUse", session, tool_name="Read", tool_input=arguments, **more))
