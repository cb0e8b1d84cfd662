"""Each example, copied out of the checkout and run on the package as installed from a wheel and from a git URL."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memory_skills import Memory
from tests.driver import CHECKOUT, texts
from tests.integrations.chats import ASKED, TOLD

pytestmark = pytest.mark.frameworks
ARGUMENTS = {
    "adk_agent.py": ["gemini-scripted"],
    "chat_agent.py": ["openai/scripted", "memories", "--user"],
    "langchain_agent.py": ["openai:scripted"],
    "langgraph_store.py": ["openai:scripted"],
    "llamaindex_agent.py": ["gpt-4o-mini"],
}
WHEEL = Path(pytest.__file__).parent.parent  # the Makefile has put it into this environment


@pytest.fixture(scope="session")
def from_git(tmp_path_factory, real_environment):
    folder = tmp_path_factory.mktemp("from git")
    command = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--target", folder]
    subprocess.run([*command, f"git+{CHECKOUT.as_uri()}"], env=real_environment, check=True)
    return folder


@pytest.mark.parametrize("name", sorted(path.name for path in CHECKOUT.glob("examples/*.py")))
def test_told_in_one_run_known_in_the_next_and_unknown_to_another_user(name, from_git, server, tmp_path):
    def run(installed, *arguments, stdin=""):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, input=stdin, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return done.stdout

    def sent_for(user, prompt, installed=WHEEL):
        assert run(installed, "-c", "import memory_skills; print(memory_skills.__file__)").startswith(str(installed))
        server.requests.clear()
        assert run(installed, name, *ARGUMENTS[name], user, stdin=prompt) == "OK.\n"
        return server.seen

    shutil.copy(CHECKOUT / "examples" / name, tmp_path)
    sent_for("alice", TOLD)
    assert "warfarin" in sent_for("alice", ASKED, from_git) and "warfarin" not in sent_for("bob", ASKED)


def test_the_manuals_code_runs_and_its_bullet_is_the_one_that_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (CHECKOUT / "docs" / "frameworks.md").read_text("utf-8")
    for code in re.findall(r"(?s)```python\n(.*?)```", page):
        exec(code, {})
    memory = Memory.for_user("memories", "alice")
    memory.consolidate()
    assert re.search(r"```markdown\n- (.*) \(", page)[1] in texts(memory) and "warfarin" in str(texts(memory))
