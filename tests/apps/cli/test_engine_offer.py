"""What `init` offers, and what it takes as the user's choice."""

import shutil
import sys

import pytest

from memory_skills.learn.model.litellm_call import listing
from memory_skills.project.engine_offers import HOSTED
from memory_skills.store.locating import locate
from memory_skills.store.settings import saved_settings

# Move this on with each release.
OFFERS_HOLD_UNTIL = "2027-03-31"

needs_a_terminal = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


@pytest.fixture
def programs(bare_project, tmp_path, monkeypatch):
    """The only folder on PATH."""
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def chosen(project):
    return saved_settings(locate(project.path)).get("model")


@needs_a_terminal
def test_offline_picked_over_auto_is_saved_and_not_asked_again(bare_project, programs):
    (programs / "codex").touch(mode=0o755)
    assert "1. auto (recommended)" in bare_project.at_a_terminal(["init", "--host", "claude"], "2\nn\nn\n")
    assert chosen(bare_project) == "offline"
    assert "Which engine" not in bare_project.at_a_terminal(["init", "--host", "claude"], "")


@needs_a_terminal
def test_where_offline_is_all_there_is_nothing_is_asked_or_saved(bare_project, programs):
    (programs / "gemini").touch(mode=0o755)
    assert "Which engine" not in bare_project.at_a_terminal(["init"], "n\nn\n")
    assert chosen(bare_project) is None


@needs_a_terminal
def test_without_a_terminal_only_the_option_chooses(bare_project, programs):
    (programs / "claude").touch(mode=0o755)
    assert "memskills init --model auto" in bare_project.run("init").stdout
    assert chosen(bare_project) is None
    bare_project.run("init", "--model", "offline")
    assert chosen(bare_project) == "offline"
    assert "they were said to (Claude Code)" in bare_project.run("init", "--model", "auto").stdout


@pytest.mark.parametrize("model", [offer.model for offer in HOSTED.values()])
def test_no_retired_model_is_offered(model):
    assert listing(model) and listing(model).get("deprecation_date", "9999") > OFFERS_HOLD_UNTIL
