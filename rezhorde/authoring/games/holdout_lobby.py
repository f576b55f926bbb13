"""Holdout's classes: how a player chooses one, and earns the last.

The profile has their choice and what they have earned. A game holds them to the class that they first entered it with.
"""

from typing import Literal, NamedTuple

from pydantic import RootModel


class PlayerClass(NamedTuple):
    """All but `aid_per_s` are multiples of what a soldier has."""

    title: str
    note: str
    health: float = 1
    speed: float = 1
    damage: float = 1
    fire_rate: float = 1
    mending: float = 1
    reviving: float = 1
    turret_shots: int = 1
    aid_per_s: float = 0


CLASSES = {
    "soldier": PlayerClass("Soldier", "Steady, with no weakness"),
    "medic": PlayerClass(
        "Medic", "Heals friends nearby and revives twice as fast. Hits softer", damage=0.8, reviving=2, aid_per_s=6
    ),
    "scout": PlayerClass("Scout", "Runs and fires faster. Has less health", health=0.7, speed=1.25, fire_rate=1.25),
    "engineer": PlayerClass(
        "Engineer", "Mends twice as fast and builds twin turrets. Slow", speed=0.85, mending=2, turret_shots=2
    ),
}
DEFAULT_CLASS, EARNED_CLASS = "soldier", "engineer"
HOW_TO_EARN = "Start the generator to unlock this class"
HELD = "You keep your class until this game ends"
ANNOUNCED_S = 6


class ClassName(RootModel[Literal[*CLASSES]]):
    pass


def add_to(script):
    script.on("join")(show_classes)
    script.on("part")(show_classes)
    script.on("enter")(hold_to_class)
    script.on("end")(free_the_choice)
    script.message("class", ClassName)(choose_class)


def class_of(game, player):
    return CLASSES[class_name(game, player)]


def class_name(game, player):
    if held := held_class(game, player):
        return held
    # An operator can put anything in a profile.
    chosen = str(player.profile.get("class"))
    return chosen if chosen in CLASSES and is_unlocked(player, chosen) else DEFAULT_CLASS


def held_class(game, player):
    return game.state.get("classes", {}).get(player.id)


def is_unlocked(player, name):
    return name != EARNED_CLASS or bool(player.profile.get("restored_power"))


def why_locked(game, player, name):
    if not is_unlocked(player, name):
        return HOW_TO_EARN
    if held_class(game, player) not in (None, name):
        return HELD
    return None


def choose_class(game, event):
    player, name = event.player, event.data.root
    event.refusal = why_locked(game, player, name)
    if not event.refusal:
        player.profile["class"] = name
        show_classes(game)


def hold_to_class(game, event):
    player = event.player
    game.state.setdefault("classes", {})[player.id] = class_name(game, player)
    if not event.returning:
        chosen = class_of(game, player)
        player.max_hp *= chosen.health
        player.speed_mps *= chosen.speed
        player.damage_factor *= chosen.damage
        player.rate_factor *= chosen.fire_rate
    show_classes(game)


def free_the_choice(game, event):
    game.state.pop("classes", None)
    show_classes(game)


def reward_the_power(game):
    """The whole team earns the class, whoever has paid."""
    for player in game.players:
        if not is_unlocked(player, EARNED_CLASS):
            player.profile["restored_power"] = True
            title = CLASSES[EARNED_CLASS].title
            game.banner(f"Power on. Defend the generator! You have unlocked the {title}", ANNOUNCED_S, to=player)
    show_classes(game)


def show_classes(game, event=None):
    game.shown["tags"] = {str(player.id): class_of(game, player).title for player in game.room.players}
    for player in game.room.players:
        choices = [menu_choice(game, player, name) for name in CLASSES]
        menu = {"type": "class", "title": "Class", "chosen": class_name(game, player), "choices": choices}
        player.shown["menus"] = [menu]


def menu_choice(game, player, name):
    lock = why_locked(game, player, name)
    return {"value": name, "title": CLASSES[name].title, "note": lock or CLASSES[name].note, "locked": bool(lock)}
