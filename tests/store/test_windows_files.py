"""What Windows refuses and other systems allow. Here the system's calls are made to refuse it too."""

import os
import stat

import pytest

from memory_skills.store import files


@pytest.fixture
def read_only_is_kept(monkeypatch):
    unlink = os.unlink

    def as_on_windows(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd, follow_symlinks=False).st_mode & stat.S_IWUSR:
            raise PermissionError(13, "Access is denied", path)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", as_on_windows)


def refuse_to_replace(monkeypatch, times):
    replace, refusals = os.replace, [PermissionError(13, "Access is denied")] * times

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))


def test_a_repository_is_removed_with_its_read_only_objects(project, read_only_is_kept):
    history = project.state / "history"
    assert any(not path.stat().st_mode & stat.S_IWUSR for path in history.glob(".git/objects/*/*"))
    files.remove_tree(history)
    assert not history.exists() and project.state.exists()


def test_removing_leaves_what_a_link_leads_to(tmp_path):
    (kept := tmp_path / "kept").mkdir()
    (kept / "file").touch(0o400)
    (tmp_path / "tree").mkdir()
    for link in ("link", "tree/link"):
        (tmp_path / link).symlink_to(kept)
    for name in ("link", "tree", "missing"):
        files.remove_tree(tmp_path / name)
        assert not os.path.lexists(tmp_path / name)
    assert stat.S_IMODE((kept / "file").stat().st_mode) == 0o400


def test_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    refuse_to_replace(monkeypatch, 3)
    files.write_atomically(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


def test_a_file_that_stays_open_is_named_and_kept_whole(tmp_path, monkeypatch):
    files.write_atomically(path := tmp_path / "folder" / "file", b"old")
    refuse_to_replace(monkeypatch, 4)
    with pytest.raises(PermissionError) as error:
        files.write_atomically(path, b"new")
    assert error.value.filename == str(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]
