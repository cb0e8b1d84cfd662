"""The `memskills` command. Hooks are dispatched before click, whose import takes longer than a whole hook."""

import gc
import sys

from memory_skills.lean import import_pathlib


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        gc.disable()  # the process ends within milliseconds
        import_pathlib()
        from memory_skills.hook.run import run_hook

        run_hook(arguments[1] if arguments[1:] else "", is_plugin="--plugin" in arguments)
    else:
        gc.set_threshold(50_000)  # at the usual 700, a large paste or ingest spends a tenth of its time collecting
        from memory_skills.apps.cli import cli

        cli(prog_name="memskills")


if __name__ == "__main__":
    main()
