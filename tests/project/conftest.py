import pytest

from memory_skills.store.layout import user_layout
from memory_skills.store.settings import save_settings
from memory_skills.store.store import Store
from tests.project.folders import folder


@pytest.fixture
def plain(tmp_path):
    return folder(tmp_path / "work" / "app", "main.py")


@pytest.fixture
def invited():
    """As after `init --user`."""
    Store(user_layout()).create()
    save_settings(user_layout(), hosts=["claude"])
