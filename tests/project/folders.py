"""Folders with and without git, and what their memories know."""

import sys

import pytest

from tests.driver import Project

QUAY = "Quay runs on port 7100."
LEDGER = "Oona owns the ledger."
KOTLIN = "Billing is written in Kotlin."
ASK = "Which port does Quay run on?"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks and modes")


def folder(path, *files):
    path.mkdir(parents=True, exist_ok=True)
    for name in files:
        (path / name).write_text("x")
    return Project(path)


def know(project, *facts):
    for fact in facts:
        project.run("add", fact, "--category", "knowledge")


def known(project):
    return sorted(fact["text"] for fact in project.json("list"))


def staged(project):
    project.git("add", "-A")
    return project.git("ls-files").splitlines()


def renamed(project, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Project(project.path.rename(path))
