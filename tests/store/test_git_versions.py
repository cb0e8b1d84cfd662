"""The oldest git that is supported, and a new one with the defaults planned for 3.0. `.ci/run` installs both."""

import os
import shlex
import shutil
import subprocess

import pytest

from memory_skills.errors import MemskillsError
from memory_skills.store.git import OLDEST_GIT, checked_version
from memory_skills.store.locating import locate
from tests.driver import ARKA, Project, texts
from tests.shop import CODE, TAX, commit, gone

QUAY, KILN = "Quay runs on port 7100.", "The kiln is called Smaug."
OLDEST, NEWEST = (
    pytest.param(name, marks=pytest.mark.skipif(name not in os.environ, reason=f"{name} names no git"))
    for name in ("OLDEST_GIT", "NEWEST_GIT")
)
both = pytest.mark.parametrize("git", [OLDEST, NEWEST], indirect=True)
newest = pytest.mark.parametrize("git", [NEWEST], indirect=True)


def put_on_path(folder, monkeypatch, script):
    folder.mkdir()
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.fixture
def git(request, tmp_path, monkeypatch):
    program = shlex.quote(os.environ[request.param])
    if request.param == "OLDEST_GIT":
        put_on_path(tmp_path / "bin", monkeypatch, f'exec {program} "$@"')
        assert checked_version()[:2] == OLDEST_GIT
    else:
        defaults = "export GIT_DEFAULT_HASH=sha256 GIT_DEFAULT_REF_FORMAT=reftable"
        put_on_path(tmp_path / "bin", monkeypatch, f'{defaults}\nexec {program} -c safe.bareRepository=explicit "$@"')


def repository(path, *options):
    path.mkdir()
    Project(path).git("init", "-q", *options)
    return Project(path)


def objects_in(git_dir):
    dump = ["git", f"--git-dir={git_dir}", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(dump, capture_output=True, check=True).stdout


@both
def test_the_history_works_whatever_the_users_settings(git, tmp_path, temporary_home):
    (temporary_home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    project = repository(tmp_path / "shop")
    memory = project.init()
    secret = memory.add(ARKA)
    memory.add(QUAY)
    assert QUAY in memory.log(patch=True)[0].patch
    memory.undo()
    assert texts(memory) == [ARKA]
    memory.purge(secret)
    assert project.files_holding("Falcon") == [] and "git objects" in project.files_holding("7100")
    assert not memory.doctor().problems["git"]


@both
def test_facts_are_checked_against_the_code_and_merged_between_branches(git, tmp_path):
    project = repository(tmp_path / "shop")
    commit(project, CODE)
    project.git("checkout", "-qb", "trunk")
    project.run("init", "--share", "--host", "claude")
    for branch, fact in (("trunk", TAX), ("one", QUAY), ("two", KILN)):
        project.git("checkout", "-qB", branch, "trunk")
        project.memory.add(fact, "knowledge")
        project.memory.consolidate()
        commit(project)
        assert locate(project.path).read_branch() == branch
    project.git("merge", "-q", "--no-edit", "one")
    assert sorted(texts(project.memory)) == [TAX, QUAY, KILN]
    project.git("rm", "-q", "src/billing/tax.py")
    commit(project)
    assert gone(project) == {TAX}


@pytest.mark.parametrize(
    ("git", "options"),
    [
        pytest.param(*each.values, options, marks=each.marks)
        for each, options in ((OLDEST, []), (NEWEST, []), (NEWEST, ["--object-format=sha1"]))
    ],
    indirect=["git"],
)
def test_two_machines_sync_and_purge_through_a_remote(git, options, tmp_path):
    remote = repository(tmp_path / "remote.git", "--bare", *options).path
    ann, bob = (repository(tmp_path / name).init() for name in ("ann", "bob"))
    secret, quay = ann.add(ARKA), ann.add(QUAY)
    bob.add(KILN)
    for memory in (ann, bob, ann):
        memory.sync(str(remote))
    assert sorted(texts(ann)) == sorted(texts(bob)) == [QUAY, ARKA, KILN]

    def repositories_holding(text):
        found = [remote, *tmp_path.glob("*/.git/memskills/history/**/.git")]
        return [each for each in found if text in objects_in(each)]

    assert len(repositories_holding(b"Falcon")) >= 3
    bob.forget(quay.id)
    ann.purge(secret)
    assert not any(each.is_relative_to(tmp_path / "ann") for each in repositories_holding(b"Falcon"))
    for memory in (ann, bob, ann):
        memory.sync()
    assert texts(ann) == texts(bob) == [KILN]
    assert repositories_holding(b"Falcon") in ([], [remote])  # which drops it when it is next collected
    assert (ann.sync().sent, bob.sync().sent) == (0, 0)


@newest
@pytest.mark.parametrize("ids", ["sha1", "sha256"])
def test_the_branch_is_read_from_reftables(git, ids, tmp_path):
    project = repository(tmp_path / "shop", f"--object-format={ids}", "--initial-branch=unborn")
    assert (project.path / ".git" / "reftable").is_dir()
    project.init()
    assert locate(project.path).read_branch() == "unborn"
    commit(project, CODE)
    long = "été/" + "x" * 200
    project.git("checkout", "-qb", long)
    for name in ("AUTO_MERGE", "CHERRY_PICK_HEAD", "HEAC_HEAD", *(f"refs/tags/v{number}" for number in range(20))):
        project.git("update-ref", name, "HEAD")
        assert locate(project.path).read_branch() == long
    project.git("update-ref", "-d", "CHERRY_PICK_HEAD")
    project.git("worktree", "add", "-qb", "side", str(tmp_path / "side"))
    project.git("pack-refs")
    assert [locate(path).read_branch() for path in (project.path, tmp_path / "side")] == [long, "side"]
    project.git("checkout", "-q", "--detach")
    assert locate(project.path).read_branch() == project.git("rev-parse", "HEAD").strip()
    for table in project.path.glob(".git/reftable/*.ref"):
        table.write_bytes(table.read_bytes()[:33])
    assert locate(project.path).read_branch() == ""


def test_an_older_git_is_named_and_nothing_is_lost(project, tmp_path, monkeypatch):
    memory = project.memory
    quay = memory.add(QUAY)
    with monkeypatch.context() as older:
        script = f'[ "$1" = version ] && echo git version 2.9.5 || exec {shlex.quote(shutil.which("git"))} "$@"'
        put_on_path(tmp_path / "bin", older, script)
        said = "needs git {}.{} or newer".format(*OLDEST_GIT) + r", and .* is 2\.9\.5"
        memory.add(KILN)
        for call in (memory.log, memory.undo, lambda: memory.purge(quay), lambda: memory.sync(str(tmp_path))):
            with pytest.raises(MemskillsError, match=said):
                call()
        assert "2.9.5" in memory.doctor(fix=True).problems["git"][0]
        assert "2.9.5" in " ".join(memory.status().problems)
    assert sorted(texts(memory)) == [QUAY, KILN]
    assert not memory.doctor(fix=True).problems["git"]
    patches = "".join(each.patch for each in memory.log(patch=True))
    assert KILN in patches and f"Learn: {QUAY}" in [each.subject for each in memory.log()]
