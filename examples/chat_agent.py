"""A chat agent that remembers from one run to the next.

python examples/chat_agent.py MODEL [FOLDER]
"""

import argparse
import os
import sys
import uuid

from memory_skills import Memory

# Otherwise litellm downloads its price list when it is imported.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")

import litellm


def chat(memory: Memory, model: str) -> None:
    session = uuid.uuid4().hex
    messages = [{"role": "system", "content": f"You are a helpful assistant.\n\n{memory.brief().text}"}]
    for prompt in filter(None, map(str.strip, sys.stdin)):
        notes = memory.load(prompt).text  # empty when nothing is relevant
        # Recorded before the call, so that it is kept even if the model fails.
        memory.record([{"session": session, "role": "user", "content": prompt}])
        messages.append({"role": "user", "content": f"{notes}\n\n{prompt}".strip()})
        reply = litellm.completion(model=model, messages=messages).choices[0].message.content or ""
        messages.append({"role": "assistant", "content": reply})
        memory.record([{"session": session, "role": "assistant", "content": reply}])
        print(reply, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="A chat agent that remembers from one run to the next.")
    parser.add_argument("model", help="any litellm model, such as ollama/llama3.2")
    parser.add_argument("folder", nargs="?", default=".", help="the project whose memory it uses")
    arguments = parser.parse_args()
    memory = Memory.init(arguments.folder)
    print("Type a message. Ctrl+C ends the session.", file=sys.stderr)
    try:
        chat(memory, arguments.model)
    except KeyboardInterrupt:
        pass
    finally:
        print(f"Memory: {memory.consolidate().summary}.", file=sys.stderr)


if __name__ == "__main__":
    main()
