"""Describes what this checkout declares to other people's programs, as plain data that a release can keep."""

import dataclasses
import inspect
import json
from typing import get_args

import click
import numpy as np

import rezhorde
from rezhorde.cli.main import cli
from rezhorde.protocol.wire import arrays, internal, messages
from rezhorde.protocol.wire.topics import Role, Topics, permissions
from tests.released.members import arguments
from tests.released.releases import NEEDS

# A message is listed by its `t`, and a part of one by its field. f311b8c's folder has other names for these.
_FIRST_NAMES = {"View.me": "Me", "View.team": "Mate", "View.summary": "Summary"}


def commands():
    context = click.Context(cli)
    return {name: cli.get_command(context, name) for name in cli.list_commands(context)}


def _command(command):
    described = {parameter.opts[0]: _parameter(parameter) for parameter in command.params}
    described[NEEDS] = [parameter.opts[0] for parameter in command.params if parameter.required]
    return described


def _parameter(parameter):
    return {
        "spellings": dict.fromkeys(parameter.opts + parameter.secondary_opts, True),
        "switch": getattr(parameter, "is_flag", False),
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
    """With a place and a default for every argument, as f311b8c's folder has them."""
    if method.__qualname__ == "View.__init__":
        return {}
    blank = {"place": None, "default": repr(inspect.Parameter.empty)}
    return {name: one if name == NEEDS else blank | one for name, one in arguments(method).items()}


def _constants(owner):
    return {name: int(value) for name, value in vars(owner).items() if name.isupper() and isinstance(value, int)}


def _messages():
    described = {}
    for model in filter(_is_model, (vars(messages) | vars(internal)).values()):
        if "t" in model.model_fields:
            described |= _message(model.model_fields["t"].default.title().replace("_", ""), model)
    return described


def _message(name, model):
    """The message, and each of its parts."""
    schema = model.model_json_schema()
    described = {
        _FIRST_NAMES.get(name, name): {
            "fields": dict.fromkeys(model.model_fields, True),
            "required": sorted(key for key, field in model.model_fields.items() if field.is_required()),
            "types": {key: _type(field, schema) for key, field in schema["properties"].items()},
        }
    }
    for key, field in model.model_fields.items():
        for part in _models_in(field.annotation):
            described |= _message(f"{name}.{key}", part)
    return described


def _type(field, schema):
    if "$ref" in field:
        return schema["$defs"][field["$ref"].rpartition("/")[2]]["type"]
    if "anyOf" in field:
        return " or ".join(sorted(_type(choice, schema) for choice in field["anyOf"]))
    if "items" in field:
        return f"list of {_type(field['items'], schema)}"
    return "bytes" if field.get("format") in ("binary", "base64url") else field.get("type", "any")


def _is_model(value):
    return inspect.isclass(value) and issubclass(value, messages.Message)


def _models_in(annotation):
    if inner := get_args(annotation):
        return [model for one in inner for model in _models_in(one)]
    return [annotation] if _is_model(annotation) else []


def declared():
    """What can be read from the code without running it."""
    topics = Topics("ARENA")
    described = {
        "commands": {name: _command(command) for name, command in commands().items()},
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
        "messages": _messages(),
    }
    described["constants"]["NO_KIND"] = arrays.NO_KIND
    return json.loads(json.dumps(described))
