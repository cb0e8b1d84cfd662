"""A chat agent that remembers from one run to the next.

python examples/chat_agent.py MODEL [FOLDER] [--user ID]
"""

import argparse
import os
import sys
from contextlib import suppress

from memory_skills import Memory

# Otherwise litellm downloads its price list when it is imported.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

import litellm


def talk(memory: Memory, model: str) -> None:
    messages = [{"role": "system", "content": "You are a helpful assistant."}]
    with memory.conversation() as chat:  # leaving it consolidates
        for prompt in filter(None, map(str.strip, sys.stdin)):
            notes = chat.load(prompt).text  # the brief first, then only what has not been sent
            # Recorded before the call, so that it is kept even if the model fails.
            chat.record({"role": "user", "content": prompt})
            messages.append({"role": "user", "content": f"{notes}\n\n{prompt}".strip()})
            reply = litellm.completion(model=model, messages=messages).choices[0].message.content or ""
            messages.append({"role": "assistant", "content": reply})
            chat.record(messages[-1])
            print(reply, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="A chat agent that remembers from one run to the next.")
    parser.add_argument("model", help="any litellm model, such as ollama/llama3.2")
    parser.add_argument("folder", nargs="?", default=".", help="the project whose memory it uses")
    parser.add_argument("--user", help="use this user's own memory under the folder instead")
    given = parser.parse_args()
    memory = Memory.init(given.folder) if given.user is None else Memory.for_user(given.folder, given.user)
    print("Type a message. Ctrl+C ends the session.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        talk(memory, given.model)


if __name__ == "__main__":
    main()
