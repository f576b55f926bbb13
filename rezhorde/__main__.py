"""The `rezhorde` command's entry point."""

import os
import sys
from pathlib import Path


def main() -> None:
    # `python -m rezhorde` puts the working folder first, where a user's server.py would hide ours.
    ours = Path(__file__).resolve().parent.parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd() or Path.cwd() == ours]
    # The arrays are small: a pool of BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from rezhorde.cli.main import cli

    cli(prog_name="rezhorde")


if __name__ == "__main__":
    main()
