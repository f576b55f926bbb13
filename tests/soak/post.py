"""People who send messages all the time, a script that answers them, and what must hold of both."""

import copy
import itertools
import random
from collections import Counter
from dataclasses import dataclass, field

from rezhorde import Script
from rezhorde.authoring.simulation import Cluster
from rezhorde.hud_client.bots.pilot import Pilot
from rezhorde.hud_client.sdk.session import Session
from rezhorde.protocol import limits
from rezhorde.protocol.wire.plain import from_text
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.state.profiles import Profile
from rezhorde.server.rooms.routing import Router
from tests.soak.checks import Auditor

_KEYS = "abcdef"
# Several payloads, yet few enough to be through within seconds of the last fault.
_MOST_HELD = 100


class GuestsCluster(Cluster):
    """Its bots are guests, whose profiles are stored and come back with them."""

    def __init__(self, *arguments, **options):
        self.profiles = {}
        super().__init__(*arguments, **options)

    def identify(self, login):
        return Identity(login, login)

    def room_of(self, login):
        return self.bots[login].room

    def _start_routing(self):
        super()._start_routing()
        self.router = Router(self.rooms, self.topics, self, self._publish, self.pool.hear, self._readmit)

    def _readmit(self, code, who):
        self.rooms[code].apply(commands.take_in_profile, self.profiles.get(who.owner, Profile(who.owner)))
        self.rooms[code].apply(commands.admit_player, who, returning=True)


@dataclass
class _Page:
    """One HUD, from its loading until the next."""

    login: str
    session: Session
    told: list[int] = field(default_factory=list)


@dataclass
class _Box:
    """What the script has told one player, from their arrival until they are forgotten."""

    login: str
    opened_s: float
    owed: list[int] = field(default_factory=list)
    answered: bool = False


class Correspondence:
    """Each telling has a serial number, which no crash takes back, and which no page may get twice.

    So a page is told a thing again only if the script has heard its cause again, after a crash undid the first hearing.
    """

    def __init__(self, seed):
        self.draw = random.Random(f"post {seed}")
        self.sends_per_tick = self.draw.choice([0.05, 0.15, 0.3])
        self.pages, self.boxes, self.seen = [], {}, Counter()
        self.tellings = 0
        self.script = Script()
        self.script.on("join")(self._welcome)
        self.script.on("part")(lambda game, event: self.seen.update(["parted"]))
        self.script.message("note")(self._hear)

    def follow(self, cluster):
        """For each life of the server."""
        self.cluster, self.parts = cluster, cluster.main.core._parts
        self.pages = self.pages or [_Page(login, bot.session) for login, bot in cluster.bots.items()]
        Auditor._spy(self.parts.inbox._postman, "acknowledge", self._acknowledge)

    def note_snapshot(self):
        self.saved = copy.deepcopy(self.boxes), self.tellings
        self.cluster.profiles |= {one.owner: one for one in self.cluster.main.apply(commands.unkept).profiles}

    def go_back_to_snapshot(self):
        boxes, tellings = copy.deepcopy(self.saved)
        # They will get another series. Series have no order, and no broker lets a dead server's views come last.
        for number in self.boxes.keys() - boxes.keys():
            self.cluster._mail.pop(self.boxes[number].login, None)
        self.boxes = boxes
        self.seen["undone"] += self.tellings - tellings

    def reload_page(self):
        login, bot = self.draw.choice(list(self.cluster.bots.items()))
        bot.session = Session(self.cluster.game, seed=self.draw.getrandbits(32))
        bot.pilot = Pilot(bot.session, self.draw.getrandbits(32), None, True)
        self.pages.append(_Page(login, bot.session))

    def write(self):
        draw = self.draw
        for number, page in self._open_pages():
            outgoing = page.session.outgoing
            if draw.random() < self.sends_per_tick and outgoing.last - outgoing.kept < _MOST_HELD:
                for _ in range(draw.choice([1, 1, 1, 5])):
                    outgoing.add("note", [number, outgoing.last + 1, draw.choice(_KEYS), draw.random()])

    def check_tick(self):
        for _, page in self._open_pages():
            incoming, player = page.session.incoming, self.parts.world.players.get(page.login)
            while incoming.told:
                serial = incoming.told.popleft().data
                assert serial > max(page.told[-1:], default=-1), f"{page.login} is told twice or out of order"
                page.told.append(serial)
            if player and (incoming._series, incoming._revision) == (player.postbox.series, player.postbox.revision):
                self._check_shown(page, self.parts.post.shown.after(0), player.postbox.shown.after(0))
        for number, notes in self.parts.memory.room.items():
            assert notes == list(range(1, len(notes) + 1)), f"page {number} is not heard once and in order"

    def check_end(self):
        game, heard = self.cluster.main.apply(commands.game_handle), self.parts.memory.room
        players = {player.name: player for player in game.room.players}
        counts = Counter()
        for number, page in enumerate(self.pages):
            count = len(heard.get(number, ()))
            assert count >= page.session.outgoing.kept, f"a kept message of {page.login} is lost"
            counts[page.login] += count
        for _, page in self._open_pages():
            assert page.session.outgoing.kept == page.session.outgoing.last, f"{page.login} still holds messages"
            self._check_shown(page, game.shown, players[page.login].shown)
        for login, count in counts.items():
            stored = self.cluster.profiles.get(self.cluster.identify(login).owner, Profile(login))
            for profile in (players[login].profile, from_text(stored.text) or {}):
                assert profile.get("notes", 0) == count, f"the profile of {login} has {profile} after {count} notes"
        for number, box in self.boxes.items():
            self._check_nothing_is_lost(box, is_open=number in self.parts.world.numbered)
        self.seen.update(notes=counts.total(), forgotten=len(self.boxes) - len(players))

    def _open_pages(self):
        bots = self.cluster.bots
        return [(number, page) for number, page in enumerate(self.pages) if bots[page.login].session is page.session]

    def _check_shown(self, page, shown, shown_to_them):
        incoming = page.session.incoming
        assert (incoming.shown, incoming.shown_to_me) == (shown, shown_to_them), f"{page.login} is shown another state"

    def _check_nothing_is_lost(self, box, is_open):
        """Whoever is forgotten loses what was still waiting, and no more."""
        told = {serial for page in self.pages if page.login == box.login for serial in page.told}
        missing = list(itertools.dropwhile(told.__contains__, box.owed))
        assert not (missing if is_open else told.intersection(missing)), f"{box.login} is never told {missing[0]}"

    def _acknowledge(self, acknowledge, player, got):
        box = self.boxes[player.number]
        if got.series == player.postbox.series and not box.answered:
            box.answered = True
            # By now the server may have taken this for a HUD that knows no post.
            if self.cluster.now_s - box.opened_s > limits.POST_UNANSWERED_S:
                box.owed.clear()
        acknowledge(player, got)

    def _welcome(self, game, event):
        self.boxes.setdefault(event.player.id, _Box(event.player.name, self.cluster.now_s))
        self._tell(game, event.player)

    def _hear(self, game, event):
        page, count, key, chance = event.data
        game.room.state.setdefault(page, []).append(count)
        event.player.profile["notes"] = event.player.profile.get("notes", 0) + 1
        shown = game.shown if count % 2 else event.player.shown
        if chance < 0.15:
            shown.pop(key, None)
        elif chance < 0.3:
            shown.setdefault(key, []).append(count)
        else:
            shown[key] = [page, count]
        self._tell(game, event.player if count % 3 else None)

    def _tell(self, game, to):
        for number in [to.id] if to else self.parts.world.numbered:
            self.boxes[number].owed.append(self.tellings)
        game.tell("news", self.tellings, to=to)
        self.tellings += 1
