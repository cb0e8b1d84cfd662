"""Sending hook events and transcripts in, and reading what the journal kept of them."""

import json

from memory_skills.store.journal import Journal
from memory_skills.store.locating import locate

CODENAME = "What is the codename of the Arka release?"


def fire(project, host, **payload):
    return json.loads(project.run("hook", host, stdin=json.dumps(payload)).stdout or "{}")


def recorded(project):
    return [entry.message for entry in Journal(locate(project.path)).read({}) if entry.message]


def journal(project):
    return [(message.role, message.content) for message in recorded(project)]


def moved_here(path, project):
    return path.read_text("utf-8").replace("/home/user/project", json.dumps(str(project.path))[1:-1])


def transcript(*turns):
    """Claude Code's own format, from (type, content, time) triples."""
    rows = [
        {"type": kind, "sessionId": "old", "timestamp": time, "message": {"role": kind, "content": content}}
        for kind, content, time in turns
    ]
    return "\n".join(map(json.dumps, rows))


def journal_text(project):
    return "".join(path.read_text("utf-8") for path in (project.state / "journal").glob("*.jsonl"))


def recorded_texts(project):
    return [entry.message.content for entry in Journal(locate(project.path)).read({}) if entry.message]
