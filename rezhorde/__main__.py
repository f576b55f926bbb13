"""The `rezhorde` command's entry point."""

import gc
import os
import signal


def main() -> None:
    # Until a command has something to tidy up, Ctrl-C simply ends it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The arrays are small: a pool of BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, and ticks many brief ones. Neither is worth a collection every 700.
    gc.set_threshold(5000, 20, 20)
    from rezhorde.cli.main import cli

    cli(prog_name="rezhorde")


if __name__ == "__main__":
    main()
