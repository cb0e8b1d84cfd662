"""What the user and the agent are told when no model will read the session."""

import os

from memory_skills import hosts
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.settings import AUTO, OFFLINE, read_settings, save_settings, saved_settings

_OFFER = (
    "Notes are taken offline, which keeps only plain statements. A light model on your {title} login does far better, "
    "for at most about 2,000 tokens a turn. To switch: memskills init --model auto"
)


def is_learned_offline(layout: Layout, host_name: str) -> bool:
    model = read_settings(layout).model
    return model == OFFLINE or (model == AUTO and host_name not in hosts.LOGINS)


def offer_of_a_model(layout: Layout, host_name: str) -> str:
    """Once, to a user who has never been asked: nothing is sent to a model without their consent."""
    saved = saved_settings(user_layout()) | saved_settings(layout)
    if host_name not in hosts.LOGINS or {"model", "offered_auto"} & saved.keys() or os.environ.get("MEMSKILLS_MODEL"):
        return ""
    save_settings(layout, offered_auto=True)
    return _OFFER.format(title=hosts.host_named(host_name).TITLE)
