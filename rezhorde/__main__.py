"""The `rezhorde` command's entry point."""

import os


def main() -> None:
    # The arrays are small: a pool of BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from rezhorde.cli.main import cli

    cli(prog_name="rezhorde")


if __name__ == "__main__":
    main()
