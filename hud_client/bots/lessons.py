"""A maker's `prepare(bot)` and `play(bot)`, from their file, and the mistakes that they have made."""

import inspect
import logging
import re
from collections.abc import Callable
from pathlib import Path

from rezhorde.hud_client.bots.handle import Bot
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.programs import explain, run_file

log = logging.getLogger("rezhorde.bots")

Lesson = Callable[[Bot], object]
_DEFINES_A_LESSON = re.compile(rb"^(\xef\xbb\xbf)?def +(play|prepare) *\( *bot *(:[^,)]*)?\)", re.MULTILINE)


class Lessons:
    """Any number of bots share these. A mistake is logged once, however many of them make it."""

    def __init__(self, path: Path) -> None:
        self.failures: dict[str, str] = {}
        """The first at each line."""
        self._file = str(path)
        self.prepare: Lesson | None = None
        self.play: Lesson | None = None
        try:
            # A game's folder may hold a bots.py that is a program of its own, and that must not be run.
            if _DEFINES_A_LESSON.search(path.read_bytes()):
                names, _ = run_file(path, "bot_lessons")
                self.prepare = names.get("prepare")
                self.play = names.get("play")
            else:
                log.warning("%s: has no `def play(bot):`, so the bots play untaught", path)
        except OSError as error:
            self._fail(self._file, f"{path}: cannot be loaded: {error.strerror}")
        except RezhordeError as error:
            self._fail(self._file, str(error))

    def teach(self, lesson: Lesson, bot: Bot) -> bool:
        """Gives False if the bot is to play on untaught."""
        try:
            if inspect.isgenerator(lesson(bot)):
                raise RezhordeError("a lesson is called anew each time, so it cannot yield; keep notes in bot.memory")
        except (Exception, SystemExit) as error:
            where, what = explain(error, self._file)
            self._fail(where, f"{where}: {what}")
            return False
        return True

    def _fail(self, where: str, failure: str) -> None:
        if where not in self.failures:
            self.failures[where] = failure
            log.error("%s; the bot plays on untaught", failure)
