"""Holdout: eight rounds in a boarded-up depot, with a generator to run. It uses only what any script can.

Points are the score, and only ever rise. Each also pays a dollar, and it is the cash that is spent.
"""

import math
from collections import Counter

import holdout_lobby as lobby
import holdout_pings as pings

from rezhorde import Script

script = Script()
lobby.add_to(script)
pings.add_to(script)

# What each round brings for each player. It is fixed, so that teams at one difficulty have the same points to win.
ROUNDS = [
    {"zombie": 7},
    {"zombie": 9, "sprinter": 2},
    {"zombie": 11, "sprinter": 4, "bloater": 1},
    {"zombie": 12, "sprinter": 4, "bloater": 2, "slab_warden": 1},
    {"zombie": 7, "sprinter": 20},
    {"zombie": 18, "sprinter": 8, "bloater": 3, "brute": 1},
    {"zombie": 20, "sprinter": 10, "bloater": 3, "slab_warden": 1, "brute": 1},
    {"zombie": 22, "sprinter": 12, "bloater": 3, "slab_warden": 1, "brute": 2},
]
# A larger horde is worth more points, so an easy game does not outrank a hard one.
DIFFICULTIES = {
    "easy": {"horde": 0.75, "harm": 0.6},
    "normal": {"horde": 1, "harm": 1},
    "hard": {"horde": 1.25, "harm": 1.25},
}
TEAM, CALLS_PER_ROUND = 4, 10
FIRST_BREAK_S, BREAK_S, STEP_S = 4, 12, 0.25
KILL_POINTS = {"zombie": 30, "sprinter": 30, "bloater": 50, "slab_warden": 120, "brute": 200}
ROUND_POINTS, WIN_POINTS = 100, 2000
# Shared out after each round, since a door costs one player as much as it costs four.
TEAM_CASH = 400
MEND_M, MEND_PER_S, PAID_MENDING_PER_ROUND = 4, 20, 100
REVIVE_M, REVIVE_S, REVIVE_FADING, REVIVE_POINTS = 2.5, 2, 0.5, 100
HEAL_AFTER_S, HEAL_PER_S, AID_M = 5, 8, 5
DASH_M, SHOVE_RADIUS_M, SHOVE_M, SHOVE_STUN_S = 5, 2.5, 3, 1
BRUTE_THROW_M, TURRET_M = 3, 13
PERKS = {"tonic": "max_hp", "lathe": "damage_factor"}
PERK_FACTOR = 1.5
NEED_POWER = {"mount", *PERKS}
MEND_PROMPTS = {"boards": "Mend the boards", "live_generator": "Mend the generator"}


def difficulty(game):
    return DIFFICULTIES.get(game.room.options["difficulty"], DIFFICULTIES["normal"])


def share_of_round(game):
    """What this round brings for each player."""
    usual, factor = ROUNDS[game.state["round"] - 1], difficulty(game)["horde"]
    return Counter({kind: round(count * factor) for kind, count in usual.items()})


def standing(game):
    return [player for player in game.players if not player.down]


def props_of(game, kind):
    return [prop for prop in game.props if prop.kind == kind]


def is_powered(game):
    return bool(props_of(game, "live_generator"))


def swap(game, prop, kind):
    game.remove(prop)
    return game.place(kind, prop.x, prop.y, **prop.data)


def bearing(source, target):
    return math.atan2(target.y - source.y, target.x - source.x)


def push(game, body, angle, metres):
    game.push(body, metres * math.cos(angle), metres * math.sin(angle))


def add_cash(game, player, dollars):
    player.data["cash"] += dollars
    game.counter("Cash", player.data["cash"], to=player)


def earn(game, player, points):
    game.award(player, points)
    add_cash(game, player, points)


@script.on("start")
def start(game, event):
    game.state.update(round=0, resting=True, horde=[], counted=[])
    game.banner("Guard the windows. Kills pay for doors")
    game.after(FIRST_BREAK_S, "begin_round")
    game.every(STEP_S, "step")


@script.on("enter")
def enter(game, event):
    player = event.player
    if event.returning:
        game.move(player, *player.data["place"])
    else:
        player.data.update(cash=0, perks=[], mending=None, mended=0, place=[player.x, player.y])
        player.data.update(hurt_s=0, reviving=0, revived_in=0, second_wind=True, held=0)
        add_cash(game, player, 0)
    grow_the_horde(game)


def grow_the_horde(game):
    """Each player adds their share once a round, whenever they come. A monster leaves the horde by dying."""
    state = game.state
    if state["resting"]:
        return
    for player in game.players:
        if player.id not in state["counted"] and len(state["counted"]) < max(TEAM, len(game.players)):
            state["counted"].append(player.id)
            state["horde"] += share_of_round(game).elements()


@script.timer
def begin_round(game, event):
    number = game.state["round"] + 1
    if number > len(ROUNDS):
        game.end(won=False, text="The helicopter flew past in the dark: the generator was off")
        return
    game.state.update(round=number, resting=False, counted=[])
    grow_the_horde(game)
    game.counter("Round", f"{number} of {len(ROUNDS)}")
    game.banner("The last round. Keep the generator running" if number == len(ROUNDS) else f"Round {number}")


def begin_break(game):
    game.state["resting"] = True
    game.after(BREAK_S, "begin_round")
    if game.state["round"] >= len(ROUNDS) - 2 and not is_powered(game):
        game.banner("The helicopter is near. Start the generator!", BREAK_S)
    else:
        game.banner(f"Round {game.state['round']} held. Mend, and spend")
    for barrel in props_of(game, "barrel"):
        game.heal(barrel, barrel.max_hp)
    for player in game.players:
        game.revive(player, player.max_hp / 2)
        earn(game, player, ROUND_POINTS)
        add_cash(game, player, TEAM_CASH // len(game.players))
        player.data.update(mended=0, held=player.data["held"] + 1)


@script.on("call")
def bring_monsters(game, event):
    afoot = Counter(monster.kind for monster in game.monsters + game.ordered)
    to_come = list((Counter(game.state["horde"]) - afoot).elements())
    per_call = math.ceil(share_of_round(game).total() / CALLS_PER_ROUND)
    event.kinds = game.random.sample(to_come, min(per_call, len(to_come)))


@script.timer
def step(game, event):
    mend(game)
    fire_turrets(game)
    tend_wounds(game)
    give_aid(game)
    follow_the_round(game)


def follow_the_round(game):
    state = game.state
    game.counter("Zombies", None if state["resting"] else len(state["horde"]))
    if running := props_of(game, "live_generator"):
        game.counter("Generator", f"{math.ceil(100 * running[0].hp / running[0].max_hp)}%")
    else:
        game.counter("Generator", "off")
    if not standing(game):
        game.end(won=False, text=f"The depot fell in round {state['round']} of {len(ROUNDS)}")
    elif state["resting"] and state["round"] == len(ROUNDS) and running:
        game.end(won=True, text="The helicopter saw your lights. You held out")
    elif not state["resting"] and not state["horde"]:
        begin_break(game)


@script.on("use")
def use(game, event):
    player, prop = event.player, event.prop
    if prop.kind in MEND_PROMPTS:
        player.data["mending"] = prop.id
    elif refusal := why_not_sold(game, player, prop):
        game.banner(refusal, 1.5, to=player)
    else:
        add_cash(game, player, -prop.data["price"])
        game.effect("glint", prop.x, prop.y)
        deliver(game, player, prop)


def why_not_sold(game, player, prop):
    if prop.kind in NEED_POWER and not is_powered(game):
        return "No power. Start the generator in the engine room"
    if prop.name == player.weapon or prop.kind in player.data["perks"]:
        return "You have that already"
    if player.data["cash"] < prop.data["price"]:
        return f"You need ${prop.data['price'] - player.data['cash']} more"
    return None


def deliver(game, player, prop):
    if prop.kind == "door":
        game.effect("opening", prop.x, prop.y)
        game.remove(prop)
        game.banner(f"{player.name} has opened a door")
    elif prop.kind == "rack":
        game.equip(player, prop.name)
    elif prop.kind == "generator":
        swap(game, prop, "live_generator")
        game.banner("Power on. Defend the generator!")
        lobby.reward_the_power(game)
    elif prop.kind == "mount":
        swap(game, prop, "turret").data.update(owner=player.id, shots=lobby.class_of(game, player).turret_shots)
    else:
        player.data["perks"].append(prop.kind)
        setattr(player, PERKS[prop.kind], getattr(player, PERKS[prop.kind]) * PERK_FACTOR)
        game.banner(f"The {prop.kind} has done its work", to=player)


def mend(game):
    """One press sets a player mending, for as long as they stay near."""
    mendable = {prop.id: prop for prop in game.props if prop.kind in MEND_PROMPTS}
    for prop in mendable.values():
        prop.use = MEND_PROMPTS[prop.kind] if prop.hp < prop.max_hp else None
    for player in game.players:
        prop = mendable.get(player.data["mending"])
        if not prop or player.down or player.distance(prop) > MEND_M:
            player.data["mending"] = None
            continue
        health = min(MEND_PER_S * lobby.class_of(game, player).mending * STEP_S, prop.max_hp - prop.hp)
        game.heal(prop, health)
        # Only so much is paid for, or keeping one zombie alive would be the best way to score.
        paid = min(round(health), PAID_MENDING_PER_ROUND - player.data["mended"])
        player.data["mended"] += paid
        earn(game, player, paid)


def fire_turrets(game):
    if not is_powered(game):
        return
    for turret in props_of(game, "turret"):
        if near := game.near(turret.x, turret.y, TURRET_M, in_sight=True):
            owner = next((player for player in game.players if player.id == turret.data["owner"]), None)
            for _ in range(turret.data.get("shots", 1)):
                game.fire("turret", turret.x, turret.y, bearing(turret, near[0]), by=owner)


@script.on("break")
def wreck(game, event):
    prop = event.prop
    if prop.kind == "barrel":
        game.fire("barrel", prop.x, prop.y, 0, by=event.player)
    elif prop.kind == "turret":
        swap(game, prop, "mount")
    elif prop.kind == "live_generator":
        swap(game, prop, "generator")
        game.banner("They have stopped the generator. Start it again")


@script.on("action")
def act(game, event):
    player = event.player
    if event.action == "grenade":
        game.fire("grenade", player.x, player.y, player.aim, by=player)
    elif event.action == "dash":
        game.effect("dust", player.x, player.y)
        for monster in game.near(player.x, player.y, SHOVE_RADIUS_M, in_sight=True):
            push(game, monster, bearing(player, monster), SHOVE_M)
            game.stun(monster, SHOVE_STUN_S)
        push(game, player, player.aim if player.heading is None else player.heading, DASH_M)


@script.on("kill")
def reward(game, event):
    if event.monster.kind in game.state["horde"]:
        game.state["horde"].remove(event.monster.kind)
    if event.player:
        earn(game, event.player, KILL_POINTS.get(event.monster.kind, 0))


@script.on("damage")
def weigh_blow(game, event):
    if event.monster:
        event.damage *= difficulty(game)["harm"]


@script.on("hurt")
def reel(game, event):
    event.player.data["hurt_s"] = game.time_s
    if event.monster and event.monster.kind == "brute":
        push(game, event.player, bearing(event.monster, event.player), BRUTE_THROW_M)


@script.on("death")
def go_down(game, event):
    player = event.player
    if len(game.players) == 1 and player.data["second_wind"]:
        player.data["second_wind"] = False
        game.heal(player, player.max_hp)
        game.banner("Second wind. There is no third")
    else:
        player.data["reviving"] = 0
        game.down(player)
        if standing(game):
            game.banner(f"{player.name} is down. Stand by them")


def tend_wounds(game):
    for player in game.players:
        player.data["place"] = [player.x, player.y]
        if player.down:
            revive(game, player)
        elif game.time_s >= player.data["hurt_s"] + HEAL_AFTER_S:
            game.heal(player, HEAL_PER_S * STEP_S)


def give_aid(game):
    for medic in standing(game):
        aid_per_s = lobby.class_of(game, medic).aid_per_s
        for friend in standing(game):
            if aid_per_s and friend != medic and friend.distance(medic) <= AID_M:
                game.heal(friend, aid_per_s * STEP_S)


def revive(game, fallen):
    helpers = [player for player in standing(game) if player.distance(fallen) <= REVIVE_M]
    pace = max((lobby.class_of(game, helper).reviving for helper in helpers), default=-REVIVE_FADING)
    fallen.data["reviving"] = max(0, fallen.data["reviving"] + pace * STEP_S)
    if not helpers:
        game.banner("You are down. A friend must stand by you to revive you", 2 * STEP_S, to=fallen)
    elif fallen.data["reviving"] < REVIVE_S:
        for player in (fallen, *helpers):
            game.banner(f"Reviving: {fallen.data['reviving'] / REVIVE_S:.0%}", 2 * STEP_S, to=player)
    else:
        game.revive(fallen, fallen.max_hp * 0.4)
        game.banner(f"{fallen.name} is back up")
        if fallen.data["revived_in"] != game.state["round"]:
            fallen.data["revived_in"] = game.state["round"]
            earn(game, helpers[0], REVIVE_POINTS)


@script.on("end")
def finish(game, event):
    for player in game.players:
        game.award(player, WIN_POINTS * event.won * player.data["held"] / len(ROUNDS))
