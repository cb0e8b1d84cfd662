"""A memory for each user of an app."""

import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from memory_skills import Memory, MemskillsError
from tests.driver import message, tell, texts

PILL = "Alice takes warfarin every morning."
QUESTION = "Does Alice take warfarin?"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "app data" / "memories"


def holding(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_what_one_user_said_is_unknown_to_another(root):
    tell(Memory.for_user(root, "alice"), f"Remember that {PILL}")
    assert PILL in Memory.for_user(root, "alice").load(QUESTION).text
    bob = Memory.for_user(root, "bob")
    assert (bob.load(QUESTION).text, bob.brief().text, bob.search_history("warfarin")) == ("", "", [])


def test_any_id_gets_a_folder_of_its_own_inside_the_root(root):
    ids = ["Bob", "bob", "bob ", "../bob", "/etc", "..", "CON", "a\0b\n", "é", "e\u0301", "李", "\ud800", "x" * 5000, 7]
    for place, name in enumerate(ids):
        Memory.for_user(root, name).add(f"Locker {place} is mine.")
    assert [texts(Memory.for_user(root, name)) for name in ids] == [[f"Locker {n} is mine."] for n in range(len(ids))]
    assert Memory.users(root) == sorted(map(str, ids))
    assert len({folder.name.lower() for folder in root.iterdir()}) == len(ids) and list(root.parent.iterdir()) == [root]


def test_a_number_or_a_uuid_is_the_same_user_as_its_text(root):
    for name in (7, uuid.UUID(int=7)):
        assert Memory.for_user(root, name).path == Memory.for_user(root, str(name)).path


@pytest.mark.parametrize("name", [None, "", "  ", True, {"id": 7}])
def test_a_missing_id_is_an_error(root, name):
    with pytest.raises(MemskillsError, match="user id"):
        Memory.for_user(root, name)


def test_a_root_that_is_a_file_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(MemskillsError, match="taken"):
        Memory.for_user(tmp_path / "taken", "alice").facts()


def test_inside_a_repository_it_mixes_with_nothing_of_the_developers(project, monkeypatch, tmp_path):
    project.run("init", "--user", "--host", "claude", "--model", "openai/the-developers")
    project.memory.add("I prefer tabs.", scope="user")
    project.memory.add("Quay runs on port 7100.")
    (tmp_path / "export.json").write_bytes(project.memory.export(user=True))
    before, status = texts(project.memory), project.git("status", "--porcelain")
    monkeypatch.chdir(project.path)

    alice = Memory.for_user("memories", "alice")
    tell(alice, "Remember that I prefer short answers in all my projects.")
    assert "short answers" in alice.brief().text and "tabs" not in alice.brief().text
    assert alice.status().engine == "offline" and alice.load("Which port does Quay run on?").text == ""
    assert alice.status().hosts == [] and project.memory.status().hosts == ["claude"]
    other = Memory.for_user("memories", "other")
    other.add("I live in Lyon.")
    (tmp_path / "other.json").write_bytes(other.export().replace(b'"project":', b'"user":'))
    alice.import_files(tmp_path / "other.json")
    assert "I live in Lyon." in texts(alice) and texts(project.memory) == before
    assert project.git("status", "--porcelain") == status


def test_erasing_leaves_nothing_and_a_memory_in_use_does_not_fall_back_on_the_project(project):
    root = project.path / "memories"
    project.memory.add("Quay runs on port 7100.")
    alice, bob = Memory.for_user(root, "alice"), Memory.for_user(root, "bob")
    tell(alice, f"Remember that {PILL}")
    bob.add("Bob cycles to work.")
    assert b"warfarin" in alice.export() and holding(root, "warfarin")
    assert [Memory.erase_user(root, "alice"), Memory.erase_user(root, "alice")] == [True, False]
    for call in (alice.facts, lambda: alice.add(PILL), lambda: alice.record([message(PILL)])):
        with pytest.raises(MemskillsError, match="erased"):
            call()
    assert Memory.users(root) == ["bob"] and len(list(root.iterdir())) == 1 and texts(bob) == ["Bob cycles to work."]
    assert texts(Memory.for_user(root, "alice")) == [] and not holding(project.path, "warfarin")
    with pytest.raises(MemskillsError, match="erased"):  # nor does it write into the new one
        alice.add(PILL)


def test_erasing_in_the_midst_of_a_conversation_leaves_nothing(root):
    chat = Memory.for_user(root, "alice").conversation()
    chat.record(message(f"Remember that {PILL}"))

    def talk():
        with suppress(MemskillsError), chat:
            for day in range(2, 200):
                chat.record(message(f"Remember that warfarin dose {day} was taken.", day))

    with ThreadPoolExecutor() as pool:
        talking = pool.submit(talk)
        assert Memory.erase_user(root, "alice")
        talking.result()
    assert Memory.users(root) == [] and not holding(root, "warfarin")


def test_the_engine_is_given_in_code(root, server, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    alice = Memory.for_user(root, "alice", model="openai/scripted", api_base=f"{server.url}/v1")
    server.replies({"notes": []})
    tell(alice, PILL)
    assert "own life" in server.seen and alice.status().engine == "openai/scripted"
    assert Memory.for_user(root, "alice").status().engine == "offline"


def test_guidance_is_given_in_code_and_holds_from_one_call_to_the_next(root):
    alice = Memory.for_user(root, "alice", remember="shoe size", never_record=["salary", "diagnosis"])
    with alice.conversation() as chat:
        chat.record([("user", "Got a salary rise. ugh my shoe size went up to 44"), ("ai", "What is your salary now?")])
        chat.record(("user", "About 91000. Let us talk about boots."))
    assert "shoe size" in texts(alice)[0] and holding(root, "boots")
    assert not holding(root, "91000") and not holding(root, "salary")
    with pytest.raises(MemskillsError, match="never to record"):
        alice.add("Her diagnosis is asthma.")
    with pytest.raises(MemskillsError, match="no word to look for"):
        Memory.for_user(root, "alice", never_record=["anything"])


def test_several_processes_share_a_root(root):
    program = "import sys; from memory_skills import Memory\n"
    program += "for user in 'ab': Memory.for_user(sys.argv[1], user).add(sys.argv[2])"
    facts = ["Quay runs on port 7100.", "Invoices are sent on Mondays.", "Timur owns the Arka release."]
    running = [subprocess.Popen([sys.executable, "-c", program, root, fact]) for fact in facts]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert [sorted(texts(Memory.for_user(root, user))) for user in Memory.users(root)] == [sorted(facts)] * 2


def test_users_move_to_another_machine_through_one_remote(root, tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", remote := str(tmp_path / "remote")], check=True)
    said = {"alice": PILL, "bob": "Bob cycles to work."}
    for name, fact in said.items():
        Memory.for_user(root, name).add(fact)
        Memory.for_user(root, name).sync(remote)
    for name, fact in said.items():
        (there := Memory.for_user(tmp_path / "other machine", name)).sync(remote)
        assert texts(there) == [fact]
