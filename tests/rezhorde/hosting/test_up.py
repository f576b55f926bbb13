"""`rezhorde up`, and the command line's errors."""

import signal
import socket
import stat
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from rezhorde.cli.main import cli
from rezhorde.cli.up import _status_line
from tests.released.surface import commands
from tests.support.live import TOKEN, LiveStack, alive, eventually, free_ports, listening, run


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_no_child_outlives_the_parent(launch, broker, how):
    stack = launch(broker=broker)
    children = stack.up.family()
    assert len(children) == 3 + (broker == "mosquitto")
    if how is signal.SIGKILL and sys.platform == "linux":
        psutil.Process(stack.state()["rezzers"][0]["pid"]).suspend()
    stack.up.popen.send_signal(how)
    assert stack.up.popen.wait(30) == (0 if how is signal.SIGINT else -how)
    eventually(lambda: not any(map(alive, children)))
    assert not listening(stack.port)
    assert not listening(stack.mqtt_port)
    assert "Traceback" not in stack.up.output


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    """A stack that made its own token, ran until its bots had hit something, let Ann join, and was stopped."""
    folder = tmp_path_factory.mktemp("evening")
    for name in ("server", "protocol", "rezzer"):
        (folder / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    options = {"game": "garage", "cwd": folder, "env": {"REZHORDE_ADMIN_TOKEN": ""}}
    with LiveStack(folder / "data", "--bots", 2, "--cap", 77, **options) as stack:
        stack.token = (stack.data / "admin.token").read_text().strip()
        eventually(lambda: stack.state()["counts"].get("hits"))
        state = stack.state()
        password = stack.join("Ann")["password"]
    return SimpleNamespace(stack=stack, output=stack.up.output, state=state, password=password)


def test_it_tells_how_to_join(evening):
    assert evening.stack.url in evening.output


def test_the_status_line_counts_the_players_in_private_rooms_too():
    state = {"rezzers": [], "active": 0, "population": 0, "cap": 9, "broker_link": True, "paused": False}
    assert _status_line(state | {"active_in_rooms": 0}) == "players 0 | monsters 0/9 | rezzers 0"
    assert _status_line(state | {"active_in_rooms": 5}).endswith("| players in private rooms 5")


def test_its_status_line_shows_the_cap_and_the_rezzers(evening):
    assert "/77 | rezzers 1" in evening.output


def test_it_runs_the_bots_asked_for(evening):
    assert {player["name"] for player in evening.state["players"]} == {"bot 1", "bot 2"}


def test_modules_in_the_working_folder_are_not_taken_for_ours(evening):
    assert "the wrong module" not in evening.output


def test_it_exits_0_when_it_is_stopped(evening):
    assert evening.stack.up.popen.returncode == 0


def test_it_makes_an_admin_token_when_given_none(evening):
    assert evening.stack.token not in ("", TOKEN)


def test_it_prints_no_token_and_no_password(evening):
    assert evening.stack.token not in evening.output
    assert evening.password not in evening.output


def test_the_data_folder_is_for_its_owner_alone(evening):
    data = evening.stack.data
    for path in [data, *data.rglob("*")]:
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path


def test_no_file_holds_a_password(evening):
    for path in evening.stack.data.rglob("*"):
        assert path.is_dir() or evening.password.encode() not in path.read_bytes(), path


def test_a_second_server_on_one_data_folder_is_refused(launch):
    stack = launch(rezzers=0)
    port, mqtt_port = free_ports(2)
    for command in (["up", "--mqtt-port", mqtt_port], ["server", "--broker-url", f"127.0.0.1:{stack.mqtt_port}"]):
        second = run(*command, "--port", port, "--data", stack.data)
        assert second.returncode == 1 and "another server is using" in second.stderr
    assert stack.request("/healthz") == (503, {"error": "no rezzer is ready"})


@pytest.mark.parametrize("flag", ["--port", "--mqtt-port"])
def test_a_port_in_use_names_the_flag_to_change(flag, tmp_path):
    ports = dict(zip(("--port", "--mqtt-port"), free_ports(2), strict=True))
    with socket.create_server(("127.0.0.1", ports[flag])):
        result = run("up", *(part for pair in ports.items() for part in pair), cwd=tmp_path)
    assert result.returncode == 1 and f"port {ports[flag]} is in use" in result.stderr and flag in result.stderr


def test_a_missing_mosquitto_says_how_to_get_it(tmp_path):
    result = run("up", "--broker", "mosquitto", env={"PATH": sys.prefix + "/bin"}, cwd=tmp_path)
    assert result.returncode == 1 and "apt-get install mosquitto" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("up --port 0", "--port"),
        ("up --game nowhere", "built-in games are garage, field, nightshift, holdout"),
        ("up --port 1883", "must differ"),
        ("up --ws-port 1", "--ws-port is for --broker mosquitto"),
        ("up --arena a/b", "lower-case"),
        ("up --trusted-proxy nginx", "nginx"),
        ("rezzer", "rezzer token"),
        ("play --url ftp://x --name Ann", "not a server address"),
        ("play --name \x1b", "control characters"),
        ("load spawn", "--url URL or --local"),
        ("load spawn --local --rate nan", "not a number"),
        ("load spawn --local --rate 5000 --players 2", "84 players or more"),
        ("load spawn --local --json no/such/out.json", "cannot be written"),
        ("broker-files nonsense --out x", "main=rezhorde-data"),
    ],
)
def test_bad_arguments_exit_2_and_name_the_cause(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(cli, arguments.split(" "))
    assert result.exit_code == 2 and cause in result.output


@pytest.mark.parametrize("name", commands())
def test_every_command_has_help(name):
    result = CliRunner().invoke(cli, [name, "--help"])
    assert result.exit_code == 0
    assert f"{name} [OPTIONS]" in result.output


@pytest.mark.parametrize("name", commands())
def test_every_option_has_a_variable(name):
    assert all(option.envvar for option in commands()[name].params if option.param_type_name == "option")


def test_two_games_of_one_name_are_refused(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "field"\nname = "garage"')
    result = CliRunner().invoke(cli, ["up", "--offer", str(tmp_path / "mine.toml")])
    assert "two games are called 'garage'" in result.output


@pytest.mark.parametrize(
    ("module", "spared"), [("broker.main", ["numpy", "pydantic", "aiohttp"]), ("rezzer.service", ["rich"])]
)
def test_a_part_loads_no_large_library_that_it_does_not_need(module, spared):
    code = f"import sys, rezhorde.cli.main, rezhorde.cli.parts, rezhorde.{module}; print(*sys.modules)"
    assert not set(spared) & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
