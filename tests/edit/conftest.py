import pytest

from tests.driver import message
from tests.edit.acquisition import ECHO, OTHERS, QUESTION, SAID


@pytest.fixture
def fact(memory):
    memory.add(OTHERS[0])
    memory.record([message(f"{SAID} The canteen has a new espresso machine."), message(ECHO, 1.001, "assistant", "s1")])
    memory.consolidate()
    memory.add(OTHERS[1])
    assert "Rotterdam" in memory.load(QUESTION).text
    return memory.search("Quillfeather")[0]
