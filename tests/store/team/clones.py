"""Clones and machines that exchange their facts."""

import subprocess

from tests.driver import Project

QUAY = "Quay runs on port 7100."
MONDAYS = "Invoices are sent on Mondays."
PRIYA = "Priya owns the search frontend."


def clone(first, name, *options):
    first.git("clone", "-q", "../remote.git", f"../{name}")
    project = Project(first.path.with_name(name))
    project.run("init", "--host", "claude", *options)
    return project


def commit(project):
    project.memory.consolidate()
    project.git("add", "--all")
    project.git("commit", "-qm", "Learn", "--allow-empty")


def exchange(*projects):
    for project in projects:
        commit(project)
        project.git("pull", "-q", "--no-rebase", "--no-edit")
        project.git("push", "-q")


def id_of(project, text):
    return next(fact.id for fact in project.memory.facts() if fact.text == text)


PERSONAL = ["My salary is 91,000.", "My therapist is Dr Okonkwo.", "Dana is on sick leave.", "У меня мигрень."]


def staged(project):
    project.git("add", "--all")
    return project.git("diff", "--cached")


def objects_in(repository):
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    subprocess.run(["git", "gc", "-q", "--prune=now"], cwd=repository, check=True)
    return subprocess.run(dump, cwd=repository, capture_output=True, check=True).stdout.decode(errors="replace")


def settle(*projects):
    for project in (*projects, *projects):
        project.memory.sync()
