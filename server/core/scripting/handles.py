"""Makes the handles that a script is given. A monster has only one at a time."""

from weakref import WeakValueDictionary

from rezhorde.protocol.wire.messages import PropState
from rezhorde.server.core.script_actions import ScriptActions
from rezhorde.server.core.scripting.monster_handle import MonsterHandle
from rezhorde.server.core.scripting.player_handle import PlayerHandle
from rezhorde.server.core.scripting.prop_handle import PropHandle
from rezhorde.server.core.scripting.thing import Context
from rezhorde.server.core.state.hooks import Victim
from rezhorde.server.core.state.memory import Memory
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.profiles import Profiles
from rezhorde.server.core.state.world import World


class Handles(Context):
    def __init__(
        self, world: World, actions: ScriptActions, memory: Memory, post: PostOffice, profiles: Profiles
    ) -> None:
        super().__init__(world, actions, memory, post, profiles)
        self._monsters: WeakValueDictionary[int, MonsterHandle] = WeakValueDictionary()

    def player(self, number: int) -> PlayerHandle | None:
        player = self.world.numbered.get(number)
        return PlayerHandle(self, player) if player else None

    def monster(self, monster_id: int) -> MonsterHandle | None:
        """Even one that has just died, whose row lasts until the tick's end."""
        ids = self.world.monsters.id
        row = int(ids.searchsorted(monster_id))
        return self.monster_in(row) if row < len(ids) and ids[row] == monster_id else None

    def monster_in(self, row: int) -> MonsterHandle:
        m = self.world.monsters
        return self.monster_of(m.kind.item(row), m.id.item(row), m.at.item(row), m.full_hp.item(row))

    def monster_of(self, kind: int, monster_id: int, at: complex | None, max_hp: float) -> MonsterHandle:
        monster = self._monsters.get(monster_id)
        if monster is None:
            monster = self._monsters[monster_id] = MonsterHandle(self, monster_id, self.world.kinds.names[kind], max_hp)
        monster._at = at
        return monster

    def victim(self, victim: Victim) -> MonsterHandle | PlayerHandle | PropHandle:
        if isinstance(victim, Player):
            return PlayerHandle(self, victim)
        return PropHandle(self, victim) if isinstance(victim, PropState) else self.monster_in(victim)

    def forget_the_gone(self) -> None:
        """Drop the `data` of what is gone, and a prop's that is still the map's, so that a reload can change it."""
        world, memory = self.world, self.memory
        memory.players = {number: data for number, data in memory.players.items() if number in world.numbered}
        if memory.monsters:
            standing = set(world.monsters.id[world.monsters.alive].tolist())
            memory.monsters = {
                monster: data
                for monster, data in memory.monsters.items()
                if monster in standing or self.actions.is_ordered(monster)
            }
        if memory.props:
            there = {prop.id for prop in world.props.slots.values()}
            memory.props = {
                prop: data for prop, data in memory.props.items() if prop in there and data != self.first_data(prop)
            }
