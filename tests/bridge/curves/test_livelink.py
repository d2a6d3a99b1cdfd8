import math
import socket
import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced import CURVES, Monitor, SinkError
from barefaced_bridge import LiveLink, LiveLinkPacket, PacketError
from barefaced_bridge.curves import udp
from barefaced_bridge.curves.mirror import mirrored
from barefaced_bridge.network.ports import Target, check_targets
from fakes import expression, record, result, wait_until

floats = st.floats(-2, 2, width=32)
packets = st.builds(
    LiveLinkPacket,
    st.text(max_size=40),
    st.text(max_size=40),
    st.integers(0, 2**31 - 1),
    floats,
    st.none() | st.tuples(*[floats] * 61),
)


def test_real_packets_decode_and_encode_to_the_same_bytes(shared):
    first = LiveLinkPacket.decode((shared / "data/livelink/llv_dao_frame0.bin").read_bytes())
    assert (first.device_id, first.subject) == ("DEADC0DE-1337-1337-1337-CAFEBABE", "LLV Default Device")
    assert (first.frame, first.rate) == (5375735, (60, 1))
    assert (first.subframe, first.values[0]) == pytest.approx((0.121925, 0.000178), abs=1e-6)
    data, count = (shared / "data/livelink/llv_dao_180.lenpref.bin").read_bytes(), 0
    while data:
        end = 4 + int.from_bytes(data[:4])
        assert LiveLinkPacket.decode(data[4:end]).encode() == data[4:end]
        data, count = data[end:], count + 1
    assert count == 180


def test_the_wire_holds_each_field_at_its_offset(receiver):
    values = {"EyeBlinkLeft": 1, "JawOpen": 0.5, "MouthLeft": 0.25, "HeadYaw": -0.125, "TongueOut": math.nan}
    record(LiveLink(receiver.getsockname()[1], subject="Ada"), [result(**values)])
    data = receiver.recv(2000)
    assert (len(data), data[:5], data[41:48]) == (270 + 36 + 3, b"\6\0\0\0\x24", b"\0\0\0\3Ada")
    assert struct.unpack(">iiB", data[56:65]) == (60, 1, 61)
    sent = {index: value for index, value in enumerate(struct.unpack(">61f", data[-244:])) if value != 0}
    assert sent == {0: 1, 17: 0.5, 21: 0.25, 52: -0.125}


def test_the_timecode_follows_capture_and_the_id_follows_the_subject():
    sink, results = LiveLink(), [result(0), result(1)]
    first, second = (LiveLinkPacket.decode(sink.datagrams(each, each.expression)[0]) for each in results)
    apart_s = results[1].frame.arrived_s - results[0].frame.arrived_s
    assert second.time_s - first.time_s == pytest.approx(apart_s, abs=2e-5)
    assert 0 <= first.subframe < 1
    assert first.device_id == LiveLink().device_id != LiveLink(subject="Other").device_id


@given(packets)
def test_any_packet_survives_a_round_trip(packet):
    assert LiveLinkPacket.decode(packet.encode()) == packet


@given(packets, st.integers(0, 400), st.integers(0, 400), st.binary(max_size=4))
def test_damage_is_refused_or_decodes_faithfully(packet, start, length, noise):
    data = packet.encode()[:start] + noise + packet.encode()[start + length :]
    with suppress(PacketError):
        assert LiveLinkPacket.decode(data).encode() == data


def test_an_absent_receiver_is_reported_and_gets_the_stream_once_it_starts(monkeypatch):
    monkeypatch.setattr(udp, "_CLEAR_S", 0.01)
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    lines, sink = [], LiveLink(address[1])
    sink.open(Monitor(lambda message, troubled: lines.append(message)), 30)
    wait_until(lambda: sink.send(result()) or lines)
    assert "nothing is listening" in lines[0]
    with socket.socket(type=socket.SOCK_DGRAM) as unreal:
        unreal.bind(address)
        unreal.settimeout(20)
        sink.send(result(JawOpen=1))
        assert LiveLinkPacket.decode(unreal.recv(2000)).values[17] == 1
        wait_until(lambda: sink.send(result()) or "getting through" in lines[-1])
    sink.close()


def test_a_mirror_swaps_sides_and_reverses_turns():
    seen = expression(EyeBlinkLeft=1, EyeLookInLeft=0.5, JawRight=0.2, HeadYaw=0.3, HeadPitch=0.1, LeftEyeYaw=0.4)
    assert {name: value for name, value in mirrored(seen).curves.items() if value} == {
        "EyeBlinkRight": 1,
        "EyeLookInRight": 0.5,
        "JawLeft": 0.2,
        "HeadYaw": -0.3,
        "HeadPitch": 0.1,
        "RightEyeYaw": -0.4,
    }
    assert mirrored(mirrored(seen)) == seen
    assert tuple(mirrored(seen).curves) == CURVES


@pytest.mark.parametrize("subject", ["", "Zoë", "a\nb", "x" * 65])
def test_a_subject_that_unreal_may_misread_is_refused(subject):
    with pytest.raises(SinkError, match="ASCII"):
        LiveLink(subject=subject)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("", "127.0.0.1:11111"),
        ("9000", "127.0.0.1:9000"),
        (":9000", "127.0.0.1:9000"),
        ("localhost", "127.0.0.1:11111"),
        (" Studio-PC:7 ", "studio-pc:7"),
        ("[::1]:9000", "[::1]:9000"),
    ],
)
def test_addresses(text, address):
    assert Target.parse("Live Link", text).address == address


@given(st.text("[]:.1906ab²/ ", max_size=12))
def test_any_address_is_refused_or_reads_back_the_same(text):
    try:
        target = Target.parse("OSC", text)
    except SinkError as error:
        assert "HOST:PORT" in str(error)
    else:
        assert Target.parse("OSC", target.address) == target


def test_a_clash_is_named():
    with pytest.raises(SinkError, match=r"Live Link to 127\.0\.0\.1:11111 clashes with OSC"):
        check_targets([Target.parse("Live Link"), Target.parse("OSC", "localhost:11111")])
