"""A procedure that is taught, and what a scripted model drafts from it."""

from tests.answers import script
from tests.driver import message

NAME = "release-sdk"
BUILD, UPLOAD, SIGNED = "make dist", "./ship.sh --host quillon", "./ship.sh --host quillon --sign"
LESSON = f"This is how we release the SDK. Build it with `{BUILD}`, then upload it:\n```sh\n{UPLOAD}\n```"
CORRECTION = f"Releases have to be signed from now on, so use `{SIGNED}`."


def drafted(*commands, **fields):
    steps = zip(("Build it.", "Upload it.", "Finish."), commands or (BUILD, UPLOAD), strict=False)
    return {
        "name": NAME,
        "title": "Release the SDK",
        "description": "Releases the SDK. Use when asked to publish a version.",
        "user_said": "This is how we release the SDK",
        "steps": [{"do": do, "command": command} for do, command in steps],
        "traps": [],
    } | fields


def session(memory, model, said, reply="Done.", day=1, **answer):
    script(model, procedure=answer)
    memory.record([message(said, day), message(reply, day + 0.01, "assistant", f"s{day}")])
    memory.consolidate()
    return memory.pending_skills()


def teach(memory, model, **fields):
    (draft,) = session(memory, model, LESSON, new=[drafted(**fields)])
    return draft


def correct(memory, model, new=SIGNED, day=5):
    change = {"skill": NAME, "user_said": "have to be signed", "edits": [{"old": UPLOAD, "new": new}]}
    return session(memory, model, CORRECTION, day=day, changes=[change])


def skill_of(project, name=NAME):
    return project.path / ".agents" / "skills" / name / "SKILL.md"


def edit(project, old, new):
    skill_of(project).write_text(skill_of(project).read_text("utf-8").replace(old, new), "utf-8")
