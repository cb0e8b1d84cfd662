"""The engine that the settings name. A model's libraries are imported only if one is chosen."""

from memory_skills.learn.interface import Engine
from memory_skills.learn.offline.engine import OfflineEngine
from memory_skills.store.files import Json
from memory_skills.store.layout import Layout
from memory_skills.store.settings import Settings


def choose_engine(layout: Layout, settings: Settings) -> Engine:
    if settings.model == "offline":
        return OfflineEngine()
    from memory_skills.learn.model.call import Reply, Request
    from memory_skills.learn.model.engine import ModelEngine
    from memory_skills.learn.model.litellm_call import ask_litellm
    from memory_skills.learn.model.logins import ask_login

    def ask(settings: Settings, instructions: str, data: str, schema: Json) -> Reply:
        request = Request(instructions, data, schema)
        if settings.model == "claude-cli":
            return ask_login("claude", "", settings.timeout, request)
        return ask_litellm(settings, request)

    return ModelEngine(layout, settings, ask)
