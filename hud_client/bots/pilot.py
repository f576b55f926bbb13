"""One think of a bot: its lessons say where to go, its brain how, and its session is given the controls."""

from rezhorde.hud_client.bots.brain import Brain
from rezhorde.hud_client.bots.handle import Bot
from rezhorde.hud_client.bots.lessons import Lessons
from rezhorde.hud_client.sdk.session import Session
from rezhorde.hud_client.sdk.view import View
from rezhorde.protocol.wire import messages
from rezhorde.protocol.wire.arrays import AvatarFlag

REST_S = 3.0
"""How long a bot waits before it asks for a run again."""


class Pilot:
    def __init__(
        self, session: Session, seed: int | None = None, lessons: Lessons | None = None, stands_still: bool = False
    ) -> None:
        self.game = session.game
        self.brain = Brain(session.game, seed)
        self._session = session
        self._lessons = lessons
        self._stands_still = stands_still
        self._bot = Bot(session)
        self._bots_run: int | None = None
        self._bots_props = session.props

    def prepare(self, view: messages.View) -> None:
        """Before each time that it asks to enter."""
        lessons = self._lessons
        if lessons and lessons.prepare and not lessons.teach(lessons.prepare, self._bot_for(view, None)):
            self._lessons = None

    def think(self, view: messages.View) -> None:
        session = self._session
        move, aim, fire = self.brain.decide(view, session.props, self._taught_waypoint(view))
        if choice := view.board and view.board.choice:
            session.choose(self.brain.pick(choice))
        session.control(0j if self._stands_still else move, aim, fire)

    def _taught_waypoint(self, view: messages.View) -> complex | None:
        if self._stands_still or view.me.state is not messages.RunState.ACTIVE or view.me.flags & AvatarFlag.DOWN:
            return None
        if not (self._lessons and self._lessons.play):
            return None
        bot = self._bot_for(view, view.me.run)
        if not self._lessons.teach(self._lessons.play, bot):
            self._lessons = None
            return None
        return bot._waypoint

    def _bot_for(self, view: messages.View, run: int | None) -> Bot:
        """`run` is None before entering. The bot that has prepared for a run goes on to play it."""
        session = self._session
        # A session's props start afresh with each epoch.
        if self._bots_run not in (None, run) or self._bots_props is not session.props:
            self._bot = Bot(session)
        self._bots_run = run
        self._bots_props = session.props
        self._bot.view = View(view, session.game, session.team, session.props)
        self._bot._waypoint = None
        return self._bot
