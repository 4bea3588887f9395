"""The `xcomlint` program. A cached check ends here, so this imports as little as it can."""

import gc
import os
import sys

from xcomlint.engine.import_path import installed_folders

INTERRUPTED = 130
PIPE_CLOSED = 141


def main() -> int:
    gc.disable()  # analysis makes many objects and little garbage; it collects when it must
    try:
        sys.path[:] = installed_folders()
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Python flushes again on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        print(f"Error: {error.strerror or error}", file=sys.stderr)
        return 2
    finally:
        gc.freeze()  # spares the last collection
    return status


def _run(arguments: list[str]) -> int:
    import io

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    replay = None
    if arguments[:1] == ["check"] and "--no-cache" not in arguments:
        from xcomlint.engine.cache.replay import Replay

        replay = Replay(arguments)
        if outcome := replay.recall():
            print(outcome[0], end="", flush=True)
            print(outcome[1], end="", file=sys.stderr)
            return outcome[2]
    from xcomlint.cli.main import run

    return run(arguments, replay)


if __name__ == "__main__":
    sys.exit(main())
