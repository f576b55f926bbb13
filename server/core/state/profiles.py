"""The profiles of those who are in the room. While a room holds one, its copy is the true one."""

from typing import Any, NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.wire.plain import as_text, from_text
from rezhorde.server.core.identity import BOT
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

NOTHING = b"null"


class Profile(NamedTuple):
    owner: str
    revision: int = 0
    """Rises with each change, so that an older copy can never replace a newer."""
    text: bytes = NOTHING
    """Its JSON."""


class Profiles:
    _texts: Saved[dict[str, bytes]]
    """By owner, for those who have ever had one."""
    _revisions: Saved[dict[str, int]]

    def __init__(self, world: World) -> None:
        self._world = world
        self._texts = {}
        self._revisions = {}
        self._stored: dict[str, int] = {}
        self._lent: dict[str, dict[str, Any]] = {}
        self._touched: set[str] = set()

    @property
    def in_use(self) -> bool:
        return bool(self._texts)

    def holds(self, owner: str) -> bool:
        return owner in self._texts or owner in self._touched

    def owners(self) -> list[str]:
        return list(self._texts)

    def take_in(self, stored: Profile) -> None:
        if stored.revision > self._revisions.get(stored.owner, 0):
            self._texts[stored.owner] = stored.text
            self._revisions[stored.owner] = self._stored[stored.owner] = stored.revision
            self._lent.pop(stored.owner, None)
            self._touched.discard(stored.owner)

    def lend(self, owner: str) -> dict[str, Any]:
        """For the script to change."""
        if owner not in self._lent:
            self._lent[owner] = from_text(self._texts.get(owner, NOTHING)) or {}
        self._touched.add(owner)
        return self._lent[owner]

    def review(self) -> list[str]:
        """Take over what the script has changed. Gives what was wrong with each whose changes had to be undone."""
        faults = []
        for owner in sorted(self._touched):
            self._touched.remove(owner)
            try:
                self._review(owner)
            except ValueError as error:
                del self._lent[owner]
                faults.append(str(error))
        return faults

    def unstored(self) -> list[Profile]:
        return [
            Profile(owner, revision, self._texts[owner])
            for owner, revision in self._revisions.items()
            if revision > self._stored.get(owner, 0) and not owner.startswith(BOT)
        ]

    def gone(self) -> list[str]:
        """The owners who are no longer here."""
        if not self._texts and not self._lent:
            return []
        here = {player.identity.owner for player in self._world.players.values()}
        return [owner for owner in self._texts | self._lent if owner not in here]

    def note_stored(self, stored: list[Profile], gone: list[str]) -> None:
        """Let go of those who were gone then, unless they have been back since."""
        self._stored |= {profile.owner: profile.revision for profile in stored}
        if not gone:
            return
        needed = self._touched | {profile.owner for profile in self.unstored()}
        for owner in set(gone).intersection(self.gone()) - needed:
            for table in (self._texts, self._revisions, self._stored, self._lent):
                table.pop(owner, None)

    def _review(self, owner: str) -> None:
        before = self._texts.get(owner, NOTHING)
        text = as_text(self._lent[owner], "a profile", limits.PROFILE_BYTES)
        if text != before and (self._lent[owner] or before != NOTHING):
            self._texts[owner] = text
            self._revisions[owner] = self._revisions.get(owner, 0) + 1
