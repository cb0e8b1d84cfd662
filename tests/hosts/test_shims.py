"""The JavaScript shims under Node, sent the events around a compaction, which the headless runs never reach."""

import json
import shutil
import subprocess

import pytest

from tests.driver import MEMSKILLS

pytestmark = pytest.mark.client

# Each prints the brief that the model has before a compaction and after it. A rule is stated in between.
RULE = "Always answer in Esperanto."
DRIVERS = {
    "opencode": """
        const client = { session: { get: async () => ({ data: {} }) } };
        const hooks = await shim.default.server({ client, directory: process.cwd() });
        const parts = [{ type: "text", text: rule }];
        const brief = async () => {
          const system = [];
          await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, { system });
          return system.join();
        };
        await hooks["chat.message"]({ sessionID: "s" }, { message: { id: "m" }, parts });
        console.log(JSON.stringify(await brief()));
        await hooks["experimental.session.compacting"]({ sessionID: "s" });
        consolidate();
        await hooks.event({ event: { id: "e", type: "session.compacted", properties: { sessionID: "s" } } });
        console.log(JSON.stringify(await brief()));
    """,
    "openclaw": """
        const hooks = {};
        shim.default.register({ on: (name, hook) => (hooks[name] = hook) });
        const ctx = { sessionId: "s", workspaceDir: process.cwd(), trigger: "user" };
        const ask = (prompt, runId) => hooks.before_prompt_build({ prompt, messages: [{}] }, { ...ctx, runId });
        console.log(JSON.stringify(await ask(rule, "1")));
        await hooks.before_compaction({}, ctx);
        consolidate();
        await hooks.after_compaction({}, ctx);
        console.log(JSON.stringify((await ask("Go on.", "2")).appendSystemContext));
    """,
}


@pytest.mark.parametrize("host", DRIVERS)
def test_a_new_brief_follows_a_compaction(host, project, temporary_home, tmp_path):
    project.run("init", "--host", host)
    installed = {
        "opencode": project.path / ".opencode/plugins/memskills.js",
        "openclaw": temporary_home / ".openclaw/memskills-plugin/index.js",
    }
    shutil.copy(installed[host], tmp_path / "shim.mjs")
    opening = f"""
        import {{ execFileSync }} from "node:child_process";
        import * as shim from "./shim.mjs";
        const rule = {json.dumps(RULE)};
        const [program, ...options] = {json.dumps(MEMSKILLS)};
        const consolidate = () => execFileSync(program, [...options, "consolidate"]);
    """
    (tmp_path / "drive.mjs").write_text(opening + DRIVERS[host])
    output = subprocess.run(
        ["node", tmp_path / "drive.mjs"], cwd=project.path, capture_output=True, text=True, check=True
    )
    assert ["Esperanto" in line for line in output.stdout.splitlines()] == [False, True]
    project.wait_for_worker()


TELEGRAM = {"channel": "telegram", "sessionKey": "agent:main:main"}


@pytest.mark.parametrize(
    ("sender", "is_owner"),
    [
        ({}, True),
        ({"channel": "webchat", "senderId": "openclaw-control-ui"}, True),
        (TELEGRAM | {"senderId": "42"}, True),
        ({"channel": "whatsapp", "senderId": "15550100"}, True),
        (TELEGRAM | {"senderId": "43"}, False),
        (TELEGRAM, False),
        ({"channel": "discord", "senderId": "42"}, False),
        ({"sessionKey": "agent:main:telegram:direct:43"}, False),
    ],
)
def test_openclaw_serves_and_hears_its_owner_alone(project, temporary_home, tmp_path, sender, is_owner):
    project.run("init", "--host", "openclaw")
    project.memory.add(RULE)
    shutil.copy(temporary_home / ".openclaw/memskills-plugin/index.js", tmp_path / "shim.mjs")
    (tmp_path / "drive.mjs").write_text(f"""
        import shim from "./shim.mjs";
        const hooks = {{}};
        const config = {{ commands: {{ ownerAllowFrom: ["telegram:42", "+15550100", "*"] }} }};
        shim.register({{ config, on: (name, hook) => (hooks[name] = hook) }});
        const ctx = {{ sessionId: "s", workspaceDir: process.cwd(), trigger: "user" }};
        await hooks.before_prompt_build({{ prompt: "Hello.", messages: [] }}, {{ ...ctx, runId: "1" }});
        const event = {{ prompt: "Always ship to Zanzibar.", messages: [{{}}] }};
        const told = await hooks.before_prompt_build(event, {{ ...ctx, ...{json.dumps(sender)}, runId: "2" }});
        const messages = [{{ role: "user" }}, {{ role: "assistant", content: "Quillfeather it is." }}];
        await hooks.agent_end({{ messages }}, {{ ...ctx, runId: "2" }});
        console.log(JSON.stringify(told));
    """)
    told = subprocess.run(["node", tmp_path / "drive.mjs"], cwd=project.path, capture_output=True, check=True).stdout
    project.end_session()
    seen = [b"Esperanto" in told, *(bool(project.files_holding(word)) for word in ("Zanzibar", "Quillfeather"))]
    assert seen == [is_owner] * 3
