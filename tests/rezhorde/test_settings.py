"""Settings on their way from the command line to a stack's processes."""

import dataclasses
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from rezhorde.cli import options
from rezhorde.cli.load import LoadOptions
from rezhorde.cli.parts import ServerOptions
from rezhorde.cli.up import UpOptions
from rezhorde.hosting.settings import HostingSettings
from rezhorde.hosting.stack import Stack
from rezhorde.hosting.supervisor import Child
from rezhorde.load.run import Target

NO_DEFAULTS = HostingSettings(
    game="my games/one.toml",
    cap=7,
    watch=True,
    behaviours=Path(__file__),
    arena="side",
    rooms=0,
    offer=("field", "my games/two.toml"),
    join_code="open sesame",
    tickets_only=True,
    joins=3,
    database="postgresql://ann:sesame@db.test/horde",
    node_url="http://node.test:8080",
    ws_port=8081,
    public_url="https://horde.test",
    public_mqtt="mqtts://horde.test",
    public_ws_url="wss://horde.test/mqtt",
    trusted_proxy=("127.0.0.0/8", "::1"),
    allow_origin=("https://a.test", "https://b.test"),
    replay_mb=0,
    public_metrics=True,
    log_level="debug",
)


def read_from(environment):
    @click.command()
    @options.together(options.behaviours, options.ws_port, options.hosting)
    def child(hosting):
        read.append(hosting)

    read = []
    CliRunner().invoke(child, env=environment, catch_exceptions=False)
    return read[0]


def test_every_setting_reaches_a_child_unchanged():
    assert all(getattr(NO_DEFAULTS, one.name) != one.default for one in dataclasses.fields(HostingSettings))
    assert read_from(NO_DEFAULTS.environment()) == NO_DEFAULTS


def test_the_settings_and_the_options_have_the_same_defaults():
    assert read_from({}) == read_from(HostingSettings().environment()) == HostingSettings()


@pytest.mark.parametrize("holder", [HostingSettings, UpOptions, ServerOptions, LoadOptions, Stack, Target])
def test_no_secret_is_in_a_repr(holder):
    shown = repr(holder(**{one.name: f"<{one.name}>" for one in dataclasses.fields(holder)}))
    assert "token>" not in shown and "<join_code>" not in shown and "<database>" not in shown


@pytest.mark.parametrize("isolated", [False, True])
def test_children_get_secrets_as_variables_and_inherit_others_unless_isolated(isolated, monkeypatch):
    monkeypatch.setenv("REZHORDE_GRANTS", "of a real game")
    monkeypatch.setattr(Child, "_start", lambda self: None)
    stack = Stack("127.0.0.1", 1, 2, Path(), admin_token="sesame", settings=NO_DEFAULTS, isolated=isolated)
    groups = []
    stack._start_server(groups)
    for (child,) in groups:
        assert child._environment["REZHORDE_GRANTS"] == ("" if isolated else "of a real game")
        assert child._environment["REZHORDE_JOIN_CODE"] == "open sesame"
        assert "sesame" not in " ".join(child._arguments)
