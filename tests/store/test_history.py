"""The memory's history is apart from the user's git."""

FACTS = ["Quay runs on port 7100.", "Oona owns the café ledger."]


def test_the_users_repository_and_git_settings_play_no_part(project, temporary_home, monkeypatch):
    (temporary_home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    monkeypatch.setenv("GIT_DIR", str(project.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project.path / ".git" / "index"))
    project.memory.add(FACTS[0])
    assert len(project.memory.log()) == 2
    assert project.git("rev-list", "--all") == project.git("ls-files") == ""
