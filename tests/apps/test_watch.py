import subprocess
import time

import pytest

from tests.driver import DATA, MEMSKILLS, tell, texts, wait_until


@pytest.fixture
def watching(project, monkeypatch):
    tell(project.memory, "Quay runs on port 7100.")
    monkeypatch.setenv("MEMSKILLS_IDLE_SECONDS", "1")
    with subprocess.Popen([*MEMSKILLS, "watch"], cwd=project.path, stdout=subprocess.PIPE, text=True) as process:
        assert "Watching" in process.stdout.readline()
        yield process
        process.terminate()


def test_an_editors_saves_are_committed_with_new_keywords_and_delete_nothing(project, watching):
    path = project.skill("knowledge")
    for word in ("zeppelin", "gondola"):
        text = path.read_text("utf-8")
        path.rename(path.with_suffix(".md~"))
        path.write_text(f"{text}- The {word} is moored in Tromsø.\n", "utf-8")
        wait_until(lambda: word in path.read_text("utf-8").split("---")[1])  # noqa: B023
    assert len(texts(project.memory)) == 3
    commits = project.memory.log()
    time.sleep(1.5)
    assert project.memory.log() == commits and not any("Forget" in commit.body for commit in commits)


def test_a_new_transcript_is_ingested_and_consolidated_once_idle(project, watching, temporary_home):
    rollout = temporary_home / ".codex/sessions/2026/12/25/rollout-a.jsonl"
    rollout.parent.mkdir(parents=True)
    text = (DATA / "codex/transcript.jsonl").read_text("utf-8")
    rollout.write_text(text.replace("/home/user/project", project.path.as_posix()), "utf-8")
    wait_until(lambda: "TZ=UTC" in project.skill("lessons").read_text("utf-8"))
    assert "from Codex" in watching.stdout.readline()
