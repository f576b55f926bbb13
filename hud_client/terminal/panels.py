"""The terminal HUD's words. All of it is rich Text, never markup, so a player's name stays text."""

import math
from collections.abc import Mapping
from typing import Any

from rich.text import Text

from rezhorde.hud_client.sdk.view import Event, View
from rezhorde.hud_client.terminal.chart import mark
from rezhorde.hud_client.terminal.keys import Keys
from rezhorde.hud_client.terminal.shown import Ping, printable, tag_of
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.props import USE_KEY

_LOW_HEALTH_SHARE = 0.3
_TAG_STYLE = "italic grey70"
_STARS = frozenset("★☆⭐✦✪✭🌟")


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _shown_name(name: str, verified: bool | None, any_verified: bool) -> str:
    """A guest can type a star, but cannot take a mark away."""
    if verified:
        return f"★ {name}"
    return f"guest: {name}" if any_verified or _STARS.intersection(name) else name


def _name_in(view: View, player: int) -> str:
    any_verified = any(mate.verified for mate in view.team)
    names = (_shown_name(mate.name, mate.verified, any_verified) for mate in view.team if mate.id == player)
    return next(names, "Someone")


def _bar(share: float, style: str) -> Text:
    full = round(max(0.0, min(1.0, share)) * 14)
    return Text.assemble(("█" * full, style), ("░" * (14 - full), "grey30"))


def status(game: Game, view: View, auto_fire: bool, shown: Mapping[str, Any] | None = None) -> Text:
    me = view.me
    gun = view.gun
    max_hp = view.kit.max_hp if view.kit else game.player.health
    ammo = "reloading" if me.reload_s else f"{me.ammo}/{gun.rounds}"
    gauges = Text.assemble(
        *("Health ", _bar(me.hp / max_hp, "green" if me.hp > max_hp * _LOW_HEALTH_SHARE else "red"), f" {me.hp:.0f}\n"),
        *("Ammo   ", _bar(me.ammo / gun.rounds, "yellow"), f" {ammo}\n"),
        f"Run {clock(me.run_s)}   Kills {me.kills}   Auto-fire {'on' if auto_fire else 'off'}\n",
    )
    text = gauges if view.active else Text("Not in a run.\n")
    if not view.active and view.board and view.board.banner and not view.refusal:
        text.append(f"{view.board.banner}\n", "bold white")
    if view.kit and view.active:
        text.append(f"{(gun.title or view.kit.weapon).capitalize()}   Points {view.kit.points}\n")
    if view.active:
        text.append(_actions(Keys(game), view)).append(_prompt(view))
    text.append(_board(view))
    text.append(f"New monsters wake in {view.roll_call_in_s:.0f} s\nHorde {view.population}/{game.cap}\n")
    return text.append(_team(view, shown or {}))


def _team(view: View, shown: Mapping[str, Any]) -> Text:
    text = Text()
    if tag := tag_of(shown, view.me.id):
        text.append("@ You", "yellow").append(f" {tag}\n", _TAG_STYLE)
    for mate in [mate for mate in view.team if mate.id != view.me.id][:4]:
        text.append(f"@ {_name_in(view, mate.id)}", "cyan")
        if tag := tag_of(shown, mate.id):
            text.append(f" {tag}", _TAG_STYLE)
        state = f"{mate.hp:.0f}" if mate.state == "active" else mate.state
        text.append(f"  {state}\n", "cyan")
    return text


def _actions(keys: Keys, view: View) -> Text:
    text = Text()
    for key, action in keys.actions.items():
        left_s = view.cooldowns.get(action)
        state = f"{math.ceil(left_s)} s" if left_s else "ready"
        text.append(f" {key.upper()}  {keys.title_of(action)}: {state}\n", "dim" if left_s else "green")
    return text


def _prompt(view: View) -> Text:
    if not view.usable or not view.usable.use:
        return Text()
    return Text(f" {USE_KEY.upper()}  {printable(view.usable.use)}\n", "bold black on yellow")


def _prop_title(game: Game, kind: str) -> str:
    return (game.props[kind].title if kind in game.props else None) or kind.replace("_", " ")


def _board(view: View) -> Text:
    text = Text()
    if not view.board:
        return text
    for counter in view.board.counters:
        text.append(f"{counter.label} ")
        if counter.of and not isinstance(counter.value, str):
            text.append(_bar(counter.value / counter.of, "red"))
        else:
            text.append(counter.value if isinstance(counter.value, str) else f"{counter.value:g}", "bold")
        text.append("\n")
    if choice := view.board.choice:
        text.append(f"{choice.prompt}\n", "bold yellow")
        for key, option in enumerate(choice.options, 1):
            text.append(f" {key}  {option}\n", "yellow")
    return text


def banner(game: Game, view: View | None, connected: bool, pace: float = 1.0, pings: bool = False) -> Text:
    if view is None or not connected:
        return Text("Connecting...", "bold yellow")
    if view.paused:
        return Text("The operator has paused the game.", "bold yellow")
    if pace < 1:
        return Text(f"The server is busy: this game runs at {max(pace, 0.01):.0%} speed.", "bold yellow")
    if view.active and view.board and view.board.banner:
        return Text(view.board.banner, "bold white")
    if view.active:
        return Text(Keys(game).help(pings), "dim")
    if view.muster and view.ready:
        wait = f"Waiting for the others, {view.muster.starts_in_s:.0f} s at most."
        return Text(f"Ready. {wait} Backspace: not ready.", "bold green")
    if view.refusal:
        return Text(f"Not let in: {view.refusal.text}", "bold yellow")
    if last := view.summary:
        rank = f" Rank {last.rank}." if last.rank else ""
        unsaved = "" if last.kept else " Not saved: the server has no room for it."
        kills = "1 kill" if last.kills == 1 else f"{last.kills} kills"
        how = {True: "Won", False: "Lost", None: f"Ended by {last.cause}"}[last.won]
        points = f", {last.points} points" if last.points else ""
        ending = f"{how} after {clock(last.survived_s)}, {kills}{points}.{rank}{unsaved}"
        if last.outcome and last.outcome.text:
            ending = f"{last.outcome.text}. {ending}"
        return Text(f"{ending} Enter: again. Esc: quit.", "bold green" if last.won else "bold red")
    return Text(
        f"You are safe in the {game.words.office}. Enter: start a run. Tab: scores, legend. Esc: quit.", "bold green"
    )


def log_line(game: Game, view: View, event: Event) -> Text | None:
    """What the combat log says of an event, if anything."""
    mine = event.player == view.me.id
    who = "You" if mine else _name_in(view, event.player)
    what = dict(zip(game.kinds, game.titles(), strict=True)).get(event.kind or "", event.kind)
    match event.type:
        case "guard" if mine or not event.player:
            return Text(f"Guarded: {what} {event.amount:g}, warden {event.amount2:g}", "medium_purple1")
        case "hit" if mine:
            return Text(f"You hit {what} for {event.amount:g}", "dim")
        case "kill" if event.player:
            return Text(f"{who} slew {what}", "green")
        case "strike" if mine:
            return Text(f"{(what or 'a trap or blast').capitalize()} hurt you for {event.amount:g}", "red")
        case "death":
            return Text(f"{who} died", "bold red")
        case "down":
            return Text(f"{who} went down", "bold red")
        case "revive":
            return Text(f"{who} got back up", "green")
        case "pickup":
            return Text(f"{who} took a {what}", "cyan")
        case "raise":
            return Text(f"{who} raised {what} as a thrall", "green")
        case "prop_break":
            return Text(f"The {_prop_title(game, event.kind or 'prop')} broke", "dark_orange")
    return None


def ping_line(ping: Ping) -> Text:
    who = _shown_name(ping.name or "Someone", verified=None, any_verified=False)
    return Text(f"{who} pinged (!)", "bright_cyan")


def score_tables(game: Game, scores: dict[str, list[dict[str, Any]]]) -> Text:
    text = Text()
    for title, rows in scores.items():
        text.append(f"{title}\n", "bold")
        for place, row in enumerate(rows[:5], 1):
            score = row["points"] if game.rules.rank_by == "points" else clock(row["survived_s"])
            name = _shown_name(row["name"], row.get("verified"), any(one.get("verified") for one in rows))
            text.append(f"{place:2}. {score:>6} {row['kills']:4} kills  {name}\n")
        text.append("\n" if rows else "    no runs yet\n\n", "dim")
    marks = [((k.look.glyph, k.look.color), title) for k, title in zip(game.kinds.values(), game.titles(), strict=True)]
    marks += [
        *((mark(pickup), pickup.title or name) for name, pickup in game.pickups.items()),
        *(((kind.look.glyph, kind.look.color), _prop_title(game, name)) for name, kind in game.props.items()),
        (("^", "dark_goldenrod"), "trap"),
    ]
    for number, (cell, title) in enumerate(marks):
        text.append(*cell).append(f" {title}\n" if number % 2 else f" {title:16}")
    return text
