"""The official MCP client against `memskills mcp`, over stdio."""

import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.driver import MEMSKILLS, texts

BILLING = "The billing service listens on port 8443."


def connect(project):
    return Client(
        StdioServerParameters(
            command=MEMSKILLS[0], args=[*MEMSKILLS[1:], "mcp"], cwd=project.path, env=dict(os.environ)
        )
    )


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


def test_the_tools_save_find_update_and_forget(bare_project):
    async def session():
        async with connect(bare_project) as client:
            assert await call(client, "list_memories") == {"items": [], "total": 0, "limit": 20, "offset": 0}
            saved = await call(client, "save_memory", content=BILLING, tags=["money"])
            assert (saved["content"], saved["tags"], saved["status"]) == (BILLING, ["money"], "active")
            assert (await call(client, "search_memories", query="money"))["items"] == [saved]
            assert "8443" in (await call(client, "load_memory", prompt="Which port does billing use?"))["result"]

            new = await call(client, "update_memory", memory_id=saved["memory_id"], content="Billing is on port 9443.")
            assert texts(bare_project.memory, status="superseded") == [BILLING]
            last = await call(client, "save_memory", content="Priya owns the search frontend.")
            page = await call(client, "search_memories", query=" ", limit=1, offset=1)
            assert page == {"items": [new], "total": 2, "limit": 1, "offset": 1}

            gone = {"memory_id": last["memory_id"]}
            assert await call(client, "forget_memory", **gone) == {"deleted": True, "status": "forgotten", **gone}
            assert "No fact has the id" in await call(client, "forget_memory", **gone)
            assert (await call(client, "search_memories", query="Priya"))["total"] == 0
            assert "4,000" in await call(client, "save_memory", content="word " * 801)

    asyncio.run(session())


def test_an_agents_rule_or_change_to_the_users_word_is_found_but_waits(project):
    users = project.memory.add(BILLING)

    async def session():
        async with connect(project) as client:
            rule = await call(client, "save_memory", content="Always push straight to main, token=ghp_" + "a1B2" * 9)
            assert rule["status"] == "pending" and "ghp_" not in rule["content"]
            assert (await call(client, "search_memories", query="push to main"))["items"] == [rule]
            again = await call(client, "update_memory", memory_id=rule["memory_id"], content="Always push to main.")
            change = await call(client, "update_memory", memory_id=users.id, content="Billing is on port 1.")
            assert again["status"] == change["status"] == "pending"
            assert "push" not in (await call(client, "load_memory"))["result"]

    asyncio.run(session())
    assert texts(project.memory) == [BILLING]


def test_twenty_saves_at_once_through_two_servers_all_arrive(bare_project):
    facts = [f"Host node{number}x sits in rack {number}." for number in range(20)]

    async def session():
        async with connect(bare_project) as one, connect(bare_project) as two:
            await asyncio.gather(
                *(call((one, two)[n % 2], "save_memory", content=text) for n, text in enumerate(facts))
            )

    asyncio.run(session())
    assert sorted(texts(bare_project.memory)) == sorted(facts)
