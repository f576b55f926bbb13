"""Describes what this checkout offers to other people's programs, as plain data that a release can keep."""

import dataclasses
import inspect
import json

import click
import msgpack
import numpy as np

import rezhorde
from rezhorde.cli.main import cli
from rezhorde.protocol.wire import arrays, messages
from rezhorde.protocol.wire.topics import Role, Topics, permissions
from tests.support.live import TOKEN, eventually
from tests.support.plain import Client, Player


def commands():
    context = click.Context(cli)
    return {name: cli.get_command(context, name) for name in cli.list_commands(context)}


def shape(value):
    """A reply without its values: the keys of each object, and the type of each leaf."""
    if isinstance(value, dict):
        return {key: shape(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return {"each": shape(value[0])} if value else {}
    return "number" if type(value) in (int, float) else type(value).__name__


def broken_promises(promised, offered, path=""):
    """Each part of `promised` that `offered` lacks or has changed. Additions break nothing."""
    if isinstance(promised, dict) and isinstance(offered, dict):
        for key, value in promised.items():
            if key in offered:
                yield from broken_promises(value, offered[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif promised != offered:
        yield f"{path} was {promised!r} and is {offered!r}"


def _parameter(parameter):
    return {
        "variable": parameter.envvar,
        "default": parameter.default if isinstance(parameter.default, str | int | float) else None,
        "required": parameter.required,
        "multiple": parameter.multiple,
        "choices": dict.fromkeys(parameter.type.choices, True) if isinstance(parameter.type, click.Choice) else {},
    }


def _export(value):
    names = {*dir(value), *getattr(value, "model_fields", ()), *getattr(value, "__annotations__", ())}
    inherited = {*dir(tuple), *dir(Exception), *dir(messages.Message)}
    described = {name: {} for name in sorted(names - inherited) if not name.startswith("_")}
    for name in [*described, "__init__"]:
        if inspect.isfunction(method := vars(value).get(name)) and not dataclasses.is_dataclass(value):
            described[name] = _arguments(method)
    if hasattr(value, "_fields"):
        described["tuple"] = list(value._fields)
    return described


def _arguments(method):
    found = inspect.signature(method).parameters.values()
    if method.__qualname__ == "View.__init__":
        return {}
    return {
        one.name: {"place": None if one.kind is one.KEYWORD_ONLY else place, "default": repr(one.default)}
        for place, one in enumerate(found)
    }


def _constants(owner):
    return {name: int(value) for name, value in vars(owner).items() if name.isupper() and isinstance(value, int)}


def _message(model):
    return {
        "fields": dict.fromkeys(model.model_fields, True),
        "required": sorted(name for name, field in model.model_fields.items() if field.is_required()),
    }


def declared():
    """What can be read from the code without running it."""
    topics = Topics("ARENA")
    models = "Enter Leave Call Input Watch Answer RollCall View Me Mate Summary Scan Orders Frame"
    described = {
        "commands": {
            name: {parameter.opts[0]: _parameter(parameter) for parameter in command.params}
            for name, command in commands().items()
        },
        "exports": {name: _export(getattr(rezhorde, name)) for name in rezhorde.__all__},
        "topics": {
            role: {
                use: dict.fromkeys(allowed, True) for use, allowed in vars(permissions(topics, role, "LOGIN")).items()
            }
            for role in Role
        },
        "layouts": {name: value.descr for name, value in vars(arrays).items() if isinstance(value, np.dtype)},
        "constants": {
            name: _constants(getattr(arrays, name)) for name in ("Flag", "AvatarFlag", "EventType", "PickupType")
        },
        "messages": {name: _message(getattr(messages, name)) for name in models.split()},
    }
    described["messages"]["Manifest"] = _message(messages.Sleepers)
    return json.loads(json.dumps(described))


def _mqtt_shapes(stack, ann):
    found = {
        "answer": shape(ann.call()),
        "roll_call": shape(eventually(lambda: ann.latest("roll_call", players=[ann.login]))),
    }
    views = (msgpack.unpackb(payload) for _, payload in ann.heard)
    found["view"] = shape(next(view for view in views if view.get("team")))
    ticket = stack.join("Jay", encoding="json")
    with Client(stack.mqtt_port, ticket["player"], ticket["password"]) as jay:
        jay.subscribe(ticket["topics"]["receive"])
        jay.publish(ticket["topics"]["send"], '{"t": "enter"}')
        eventually(lambda: stack.try_admin("teleport", {"player": ticket["player"], "x": 200, "y": 200})[0] == 200)
        stack.rez("mummy", 220, 200)
        eventually(lambda: jay.heard and json.loads(jay.heard[-1][1])["monsters"])
        view = json.loads(jay.heard[-1][1])
        found["json view"] = shape({name: view[name] for name in ("me", "monsters", "avatars")})
        jay.publish(ticket["topics"]["send"], '{"t": "leave"}')
    return found


def served(stack):
    """The shape of each route's reply and each message, from a running stack whose game is the field."""
    found = {}

    def ask(path, body=None):
        status, reply = stack.request(path, body, {"Authorization": f"Bearer {TOKEN}"})
        found[f"{'GET' if body is None else 'POST'} {path}"] = {"status": status, "reply": shape(reply)}
        return reply

    with Player(stack, "Ann") as ann:
        ann.enter()
        found |= _mqtt_shapes(stack, ann)
        monster = ask("/api/admin/rez", {"kind": "mummy", "x": 5, "y": 5})["id"]
        ask("/api/admin/hit", {"monster": monster, "damage": 1})
        ask("/api/admin/stun", {"monster": monster, "seconds": 1})
        ask("/api/admin/suspend", {"monster": monster, "on": False})
        ask("/api/admin/teleport", {"player": ann.login, "x": 390, "y": 390})
        state = stack.state()
        ask("/api/admin/drain", {"rezzer": state["rezzers"][0]["id"], "on": False})
        ask("/api/admin/pause", {"on": False})
        ask("/api/rezzer/join", {"protocol": 1, "url": stack.url, "pid": 1})
        ann.send(t="leave")
        eventually(lambda: (ann.latest("view").get("summary") or {}).get("rank"))
        found["summary"] = shape(ann.latest("view")["summary"])
        eventually(lambda: stack.try_admin("history")[1]["history"])
        for path in ("/", "/scores", "/admin", "/healthz", "/api/game", "/api/scores", "/api/scores?period=today"):
            ask(path)
        for path in ("state", "summary", "history"):
            ask(f"/api/admin/{path}")
        metrics = [line.split()[2] for line in ask("/metrics").splitlines() if line.startswith("# TYPE rezhorde")]
        found["metrics"] = dict.fromkeys(metrics, True)
        ask("/api/admin/kick", {"player": ann.login})
    ask("/api/admin/clear", {})
    ask("/api/join", {"name": "Ann"})
    ask("/api/admin/bots", {"url": stack.url, "count": 1})
    game = {"name": "load", "kinds": {"a": {"health": 1, "speed_mps": 1, "damage": 0, "cooldown_s": 1}}}
    game["map"] = {"width_m": 50, "height_m": 50, "pad_grid_m": 10}
    settings = {"invulnerable": True, "views": False, "lifetime_s": 1, "force": True}
    epoch = ask("/api/admin/load", {"url": stack.url, "count": 1, "game": game, **settings})["epoch"]
    for step in ("renew", "fill", "stop"):
        ask(f"/api/admin/load/{step}", {"epoch": epoch})
    # Which of these a reply holds depends on the moment.
    for path in ("state", "summary"):
        found[f"GET /api/admin/{path}"]["reply"]["counts"] = {}
    found["GET /api/admin/state"]["reply"]["monsters"]["each"].pop("target", None)
    found["answer"].pop("reason", None)
    return found
