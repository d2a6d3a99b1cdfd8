import socket
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_message_builder import build_msg

from barefaced import SinkError
from barefaced_bridge.network.osc_commands import CommandError, OscCommands
from barefaced_bridge.network.osc_wire import bundles, message
from fakes import wait_until

CALLBACKS = ("set_neutral", "recentre_gaze", "zero_head", "pause", "resume", "start_take", "stop_take")
BUNDLE = bundles([message("/barefaced/neutral"), message("/barefaced/take/start", "i", 1, name="Shot")])[0]


def listener(address=""):
    calls = []
    return OscCommands(
        address, **{name: lambda *slate, name=name: calls.append((name, *slate)) for name in CALLBACKS}
    ), calls


@pytest.mark.parametrize(
    ("address", "arguments", "expected"),
    [
        ("/barefaced/neutral", [], [("set_neutral",)]),
        ("/barefaced/neutral", [0.0], []),
        ("/barefaced/recenter", [1], [("recentre_gaze",)]),
        ("/barefaced/head/zero", [], [("zero_head",)]),
        ("/barefaced/resume", [], [("resume",)]),
        ("/avatar/parameters/barefaced_pause", [True], [("pause",)]),
        ("/avatar/parameters/barefaced_pause", [False], [("resume",)]),
        ("/avatar/parameters/barefaced_take_start", [True], [("start_take", None)]),
        ("/RecordStart", ["Zoë", 3], [("start_take", "Zoë")]),
        ("/barefaced/take/stop", [], [("stop_take",)]),
        ("/avatar/parameters/VelocityX", [1.0], []),
    ],
)
def test_each_command(address, arguments, expected):
    commands, calls = listener()
    commands.handle(build_msg(address, arguments).dgram)
    assert (calls, commands.malformed, commands.ignored) == (expected, 0, "Velocity" in address)


def test_a_bang_and_a_symbol_are_understood_and_nothing_is_logged(caplog):
    commands, calls = listener()
    commands.handle(b"/barefaced/pause\0\0\0\0,I\0\0")
    commands.handle(b"/RecordStart\0\0\0\0,S\0\0Ada\0")
    assert (calls, caplog.messages) == ([("pause",), ("start_take", "Ada")], [])


def test_liblo_commands_it_after_rubbish_and_the_port_is_given_back(program):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    commands, calls = listener(address[1])
    with commands, socket.socket(type=socket.SOCK_DGRAM) as sender:
        # The last has an element of length -4, which sends python-osc's own bundle parser round for ever.
        for rubbish in (b"", b"hello", BUNDLE[:-4], BUNDLE[:16] + b"\xff\xff\xff\xfc"):
            sender.sendto(rubbish, address)
        subprocess.run([program("oscsend"), *map(str, address), "/barefaced/take/start", "s", "Shot"], check=True)
        wait_until(lambda: calls)
        with pytest.raises(CommandError, match="free port"), OscCommands(address[1]):
            pass
    assert (calls, commands.malformed, commands.target.host) == ([("start_take", "Shot")], 4, "127.0.0.1")
    with OscCommands(address[1]) as again:
        assert again.obeyed == 0


def test_a_failing_or_missing_callback_is_logged_and_the_next_is_obeyed(caplog):
    def fail():
        raise SinkError("The disk is full.")

    commands = OscCommands(set_neutral=fail, start_take=str)
    commands.handle(BUNDLE)
    commands.handle(message("/barefaced/pause"))
    assert commands.obeyed == 1
    assert caplog.messages == [
        "The OSC command neutral failed: The disk is full.",
        "The OSC command pause does nothing in this run.",
    ]


@given(
    st.integers(0, len(BUNDLE)), st.sampled_from([0, 1, 4]), st.binary(min_size=4, max_size=4) | st.binary(max_size=8)
)
def test_a_damaged_packet_is_dropped_whole_or_read(start, length, noise):
    commands, calls = listener()
    commands.handle(BUNDLE[:start] + noise + BUNDLE[start + length :])
    assert commands.obeyed == len(calls)
    assert not (commands.malformed and calls)
