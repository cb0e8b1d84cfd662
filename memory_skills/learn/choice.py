"""The engine that the settings name. A model's libraries are imported only if one is chosen."""

from memory_skills.learn.interface import Engine
from memory_skills.learn.offline.engine import OfflineEngine
from memory_skills.store.layout import Layout
from memory_skills.store.settings import Settings


def choose_engine(layout: Layout, settings: Settings) -> Engine:
    if settings.model == "offline":
        return OfflineEngine()
    from memory_skills.learn.model.claude_cli import ask_claude
    from memory_skills.learn.model.engine import ModelEngine
    from memory_skills.learn.model.litellm_call import ask_litellm

    return ModelEngine(layout, settings, ask_claude if settings.model == "claude-cli" else ask_litellm)
