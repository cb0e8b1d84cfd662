"""A light model through Codex. The user's settings stay in force: they say where the provider and the login are."""

import json
import re
import tomllib

from memory_skills.hosts._common import at, objects
from memory_skills.hosts.codex import user_folder
from memory_skills.learn.model.logins.child import Child, Printed, light_model
from memory_skills.learn.model.replies import Reply, Request
from memory_skills.store.files import Json, decode, read_bytes

_BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio", "amazon-bedrock")
_ONE_CALL = ("exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--sandbox", "read-only")
_FEATURES_OFF = (
    "hooks plugins apps memories goals shell_tool shell_snapshot unified_exec view_image image_generation sleep_tool "
    "tool_suggest multi_agent multi_agent_v2 code_mode code_mode_only unbounded_connection_retries "
    "incremental_tools"  # which sends the instructions twice
).split()
_SETTINGS = (
    *(f"features.{feature}=false" for feature in _FEATURES_OFF),
    "approval_policy=never",
    "developer_instructions=",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    "project_root_markers=[]",
    "service_tier=default",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=disabled",
)
# A model's entry in the catalog gives it tools that no setting takes away: running code, and starting agents.
_NO_TOOLS: Json = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}
# It would try five times more, each after as long as the provider says.
_REFUSED = r'"message":"Reconnecting[^"]*status:? (401|402|429)'


def runs_on(program: str) -> bool:
    return True


def reaches(provider: str) -> bool:
    return not provider or provider in (*_BUILT_IN_PROVIDERS, *at(_user_settings(), "model_providers"))


def ask(child: Child, provider: str, model: str, request: Request) -> Reply:
    user = _user_settings()
    provider = provider or user.get("model_provider", "openai")
    catalog = _catalog(child, provider)
    if provider == "openai":
        model = light_model(provider, (entry["slug"] for entry in catalog if not entry.get("upgrade"))) or model
    settings = [
        *_SETTINGS,
        f"model_provider={provider}",
        f"model_instructions_file={child.folder / child.file('instructions.md', request.instructions)}",
        f"model_catalog_json={child.folder / child.file('models.json', json.dumps({'models': catalog}))}",
        "mcp_servers={" + ",".join(f"'{name}'={{enabled=false}}" for name in at(user, "mcp_servers")) + "}",
    ]
    if model:
        settings.append(f"model='{model}'")
    if provider == "openai" or "model_reasoning_effort" in user:  # another provider may refuse any effort
        settings.append("model_reasoning_effort=low")
    options = [part for setting in settings for part in ("-c", setting)]
    schema = ["--output-schema", child.file("schema.json", json.dumps(request.schema))]
    arguments, data = [*_ONE_CALL, *options, *schema, "-"], _without_mentions(request.data)
    return _reply(child, child.run(arguments, data, hopeless=_REFUSED))


def _user_settings() -> Json:
    try:
        return tomllib.loads(decode(read_bytes(user_folder() / "config.toml")))
    except ValueError:
        return {}  # Codex will refuse to start, and say why


def _catalog(child: Child, provider: str) -> list[Json]:
    """The models that this login has, without their tools."""
    printed = child.run(["debug", "models", "-c", f"model_provider={provider}"])
    models = [entry for event in printed.events() for entry in objects(event.get("models"))]
    if not models:
        raise child.failure(_last_words(printed))
    return [entry | _NO_TOOLS for entry in models]


def _without_mentions(data: str) -> str:
    """Codex attaches the skill that a text names as $name. In JSON, the escape means the same to the model."""
    return re.sub(r"\$(?=[\w:-])", r"\\u0024", data)


def _reply(child: Child, printed: Printed) -> Reply:
    events = printed.events()
    last = {event.get("type"): event for event in events}
    if "turn.completed" not in last:
        failure = at(last, "turn.failed", "error") or at(last, "error")
        raise child.failure(failure.get("message") or _last_words(printed))
    texts = [item.get("text", "") for event in events if (item := at(event, "item")).get("type") == "agent_message"]
    usage = at(last, "turn.completed", "usage")
    return Reply(texts[-1] if texts else "", usage.get("input_tokens", 0) + usage.get("output_tokens", 0))


def _last_words(printed: Printed) -> str:
    return " ".join(line for line in printed.errors.splitlines() if not line.startswith("WARNING"))
