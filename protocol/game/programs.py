"""Runs a maker's own Python file: a script, or behaviours."""

import importlib
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from rezhorde.protocol.errors import RezhordeError

_neighbours: set[str] = set()
_folders: set[str] = set()


def run_file(path: Path, name: str) -> tuple[dict[str, Any], list[Path]]:
    """Its names, and the files beside it that it imported. Those are read afresh each time, as it is."""
    folder = path.resolve().parent
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    known = set(sys.modules)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # Last, so that a neighbour called random.py cannot hide the real one from us.
    sys.path[:] = [entry for entry in sys.path if entry not in _folders]
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        _folders.add(str(folder))
    importlib.invalidate_caches()
    # Bytecode is matched to its source by the second, so it would hide a quick second save.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except OSError as error:
        raise RezhordeError(f"{path}: cannot be loaded: {error.strerror or error}") from error
    except (Exception, SystemExit) as error:
        where, what = explain(error, str(path))
        raise RezhordeError(f"{where}: cannot be loaded: {what}") from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        new = {key: Path(getattr(sys.modules[key], "__file__", None) or "/") for key in sys.modules.keys() - known}
        beside = {key: file for key, file in new.items() if key != name and _lies_in(folder, key, file)}
        _neighbours.update(beside)
    return vars(module), list(beside.values())


def explain(error: BaseException, file: str, first_line: int | None = None) -> tuple[str, str]:
    """The last line of the maker's file that an error passed through, and the error in words."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}", f"SyntaxError: {error.msg}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = lines[-1] if lines else first_line
    what = str(error) if isinstance(error, RezhordeError) else f"{type(error).__name__}: {error}"
    return f"{file}:{line}" if line else file, what


def _lies_in(folder: Path, module: str, file: Path) -> bool:
    """Whether a module was found in the folder itself, and not in a virtual environment inside it."""
    top = module.partition(".")[0]
    return top != "rezhorde" and (file == folder / f"{top}.py" or file.is_relative_to(folder / top))
