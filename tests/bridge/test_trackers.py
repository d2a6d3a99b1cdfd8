"""Each tracker's packets, built here by python-osc or from the documented layout, or captured from a real iPhone."""

import math
import socket
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from pythonosc.parsing.osc_types import write_string
from scipy.spatial.transform import Rotation

from barefaced import BLENDSHAPES, CURVES, BarefacedError, Monitor
from barefaced_bridge import Alvr, Babble, EyeTrackVr, LiveLinkFace, LiveLinkPacket, SteamLink, open_tracker
from barefaced_bridge.network.ports import Target, check_listeners
from barefaced_bridge.trackers import listener
from barefaced_bridge.trackers.naming import TRACKERS
from fakes import wait_until

W, V1, V2 = "/sl/xrfb/facew/", "/avatar/parameters/", "/avatar/parameters/v2/"


def osc(messages: dict) -> bytes:
    bundle = OscBundleBuilder(IMMEDIATELY)
    for address, value in messages.items():
        bundle.add_content(build_msg(address, value))
    return bundle.build().dgram


def alvr(tag: bytes, numbers) -> bytes:
    return tag.ljust(8, b"\0") + struct.pack(f"<{len(numbers)}f", *numbers)


def iphone(device: str = "A", **values: float) -> bytes:
    return LiveLinkPacket(device, "Me", 1, 0, tuple(values.get(name, 0) for name in CURVES)).encode()


def heard(tracker, *packets: bytes):
    for packet in packets:
        tracker.handle(packet, 0)
    assert tracker.malformed == 0
    return tracker.reading(0.1)


def moved(reading) -> dict[str, float]:
    return {name: round(value, 3) for name, value in zip(BLENDSHAPES, reading.weights, strict=True) if value}


@pytest.mark.parametrize(
    ("index", "name", "shape"),
    [
        (0, "BrowLowererL", "BrowDownLeft"),
        (5, "CheekRaiserR", "CheekSquintRight"),
        (8, "ChinRaiserB", "MouthShrugLower"),
        (12, "EyesClosedL", "EyeBlinkLeft"),
        (16, "EyesLookLeftL", "EyeLookOutLeft"),
        (17, "EyesLookLeftR", "EyeLookInRight"),
        (24, "JawDrop", "JawOpen"),
        (33, "LipCornerPullerR", "MouthSmileRight"),
        (50, "LipsToward", "MouthClose"),
        (53, "MouthLeft", "MouthLeft"),
        (59, "UpperLidRaiserL", "EyeWideLeft"),
        (68, "TongueOut", "TongueOut"),
    ],
)
def test_a_quest_weight_is_the_same_shape_by_both_roads(index, name, shape):
    assert moved(heard(SteamLink(), osc({W + name: 0.75}))) == {shape: 0.75}
    assert moved(heard(Alvr(), alvr(b"Face2Fb", np.eye(70)[index] * 0.75))) == {shape: 0.75}


def test_a_frame_may_span_bundles_and_a_shape_in_parts_is_their_mean():
    reading = heard(
        SteamLink(), osc({W + "InnerBrowRaiserL": 1.0}), osc({W + "InnerBrowRaiserR": 0.5, W + "JawDrop": 7})
    )
    assert (moved(reading), reading.regions) == ({"BrowInnerUp": 0.75, "JawOpen": 1}, {"brows", "mouth"})


def test_a_half_of_the_face_that_the_quest_is_unsure_of_is_left_out():
    face = osc({W + "JawDrop": 0.5, W + "EyesClosedL": 1.0})
    assert heard(SteamLink(), osc({"/sl/xrfb/facec/LowerFace": 0.0}), face).regions == {"eyes"}


LEFT_AND_UP = Rotation.from_euler("y", 0.3) * Rotation.from_euler("x", math.atan(math.tan(0.15) * math.cos(0.3)))
DEGREES = [-math.degrees(0.15), -math.degrees(0.3)]


@pytest.mark.parametrize(
    ("kind", "packet"),
    [
        (SteamLink, osc({"/sl/eyeTrackedGazePoint": (2 * LEFT_AND_UP.apply([0, 0, -1])).tolist()})),
        (Alvr, alvr(b"EyesQuat", [*LEFT_AND_UP.as_quat()] * 2) + alvr(b"LipHtc", [0] * 37) + b"NewTag\0\0???"),
        (Alvr, alvr(b"CombQuat", LEFT_AND_UP.as_quat())),
        (EyeTrackVr, osc({"/tracking/eye/LeftRightVec": [-0.5, 0.25, 1.0] * 2})),
        (EyeTrackVr, osc({"/tracking/eye/LeftRightPitchYaw": DEGREES * 2})),
        (EyeTrackVr, osc({V1 + "LeftEyeX": -0.5, V1 + "RightEyeX": -0.5, V1 + "EyesY": 0.25})),
        (EyeTrackVr, osc({V2 + "EyeX": -0.5, V2 + "EyeY": 0.25})),
        (Babble, osc({"/LeftEyeX": -0.5, "/RightEyeX": -0.5, "/LeftEyeY": 0.25, "/RightEyeY": 0.25})),
        (SteamLink, osc({W + "EyesLook" + way + side: v for way, v in (("Left", 0.5), ("Up", 0.25)) for side in "LR"})),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_look_to_the_left_and_up_is_that_from_every_tracker(kind, packet):
    reading = heard(kind(), packet)
    assert reading.gaze == pytest.approx(np.array([[0.3, 0.15]] * 2), abs=1e-5)
    assert moved(reading) == {
        "EyeLookOutLeft": 0.5,
        "EyeLookInRight": 0.5,
        "EyeLookUpLeft": 0.25,
        "EyeLookUpRight": 0.25,
    }


@pytest.mark.parametrize(
    ("messages", "lids"),
    [
        ({V1 + "LeftEyeLidExpandedSqueeze": 0.25, V1 + "RightEyeLidExpandedSqueeze": 1}, [0.25, 1]),
        ({V2 + "EyeLidLeft": 1.0, V2 + "EyeLidRight": 0.0}, [1, 0]),
        ({"/tracking/eye/EyesClosedAmount": 0.25}, [0.75, 0.75]),
    ],
)
def test_eyetrackvr_lids_are_openness_except_in_its_native_mode(messages, lids):
    reading = heard(EyeTrackVr(), osc(messages))
    assert (reading.lids.tolist(), reading.regions) == (lids, {"eyes"})


def test_babble_may_have_a_prefix_and_shapes_that_arkit_lacks():
    shapes = {"mouthSmileLeft": 0.5, "cheekPuffLeft": 1.0, "cheekPuffRight": 0.0, "tongueRoll": 1.0, "noseSneerLeft": 1}
    reading = heard(Babble(), *(build_msg(f"/mine/{name}", value).dgram for name, value in shapes.items()))
    assert (moved(reading), reading.regions) == ({"MouthSmileLeft": 0.5, "CheekPuff": 0.5}, {"mouth"})


def test_a_real_iphone_s_packet_comes_through_unchanged(shared):
    packet = (shared / "data/livelink/llv_dao_frame0.bin").read_bytes()
    values, reading = np.frombuffer(packet[-244:], ">f4"), heard(LiveLinkFace(), packet)
    assert (reading.weights == values[:52].clip(0, 1)).all() and values[:52].any()
    assert (reading.gaze.ravel() == -values[[55, 56, 58, 59]]).all()


def test_one_phone_is_followed_until_it_has_no_face():
    tracker = LiveLinkFace()
    assert moved(heard(tracker, iphone("A", JawOpen=0.5), iphone("B", JawOpen=1))) == {"JawOpen": 0.5}
    tracker.handle(LiveLinkPacket("A", "Me", 2, 0, None).encode(), 0.6)
    assert (tracker.reading(0.6), tracker.malformed) == (None, 0)
    tracker.handle(iphone("B", JawOpen=1), 0.7)
    assert moved(tracker.reading(0.7)) == {"JawOpen": 1}


def test_each_region_goes_stale_by_itself_and_leaves_nothing_behind():
    tracker = SteamLink()
    tracker.handle(osc({W + "EyesClosedL": 1.0, W + "JawDrop": 0.5}), 0)
    tracker.handle(osc({W + "JawDrop": 0.5}), 0.4)
    assert (tracker.reading(0.6).regions, tracker.reading(1)) == ({"mouth"}, None)
    tracker.handle(osc({W + "EyesClosedR": 1.0}), 2)
    assert moved(tracker.reading(2)) == {"EyeBlinkRight": 1}


GOOD = {
    "steamlink": osc(
        {W + "JawDrop": 0.5, "/sl/eyeTrackedGazePoint": [0.0, 0.5, -1.0], "/sl/xrfb/facec/UpperFace": 1.0}
    ),
    "alvr": alvr(b"EyesQuat", [0, 0, 0, 1] * 2) + alvr(b"FaceFb", [0.5] * 63),
    "eyetrackvr": osc({V2 + "EyeLid": 0.5, V2 + "BrowExpression": 1.0, "/tracking/eye/LeftRightVec": [0.0] * 6}),
    "babble": osc({"/jawOpen": 0.5, "/LeftEyeX": 0.0}),
    "iphone": iphone(JawOpen=0.5),
}


@pytest.mark.parametrize("name", TRACKERS)
@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_bad_packet_is_counted_and_changes_nothing(name, bad):
    tracker, layout = open_tracker(name), "<f" if name == "alvr" else ">f"
    before = moved(heard(tracker, GOOD[name]))
    for packet in (GOOD[name].replace(struct.pack(layout, 0.5), struct.pack(layout, bad), 1), GOOD[name][:-3], b""):
        tracker.handle(packet, 0.4)
    assert (tracker.received, tracker.malformed) == (4, 3)
    assert (moved(tracker.reading(0.4)), tracker.reading(0.6)) == (before, None)


@pytest.mark.parametrize("name", TRACKERS)
@given(st.integers(0, 330), st.integers(0, 8), st.binary(max_size=8))
def test_any_damage_leaves_a_reading_that_is_in_range(name, start, cut, noise):
    tracker, good = open_tracker(name), GOOD[name]
    start %= len(good)
    for packet in (good, good[:start] + noise + good[start + cut :], good[:start] + noise + good[start + len(noise) :]):
        tracker.handle(packet, 0)
    reading = tracker.reading(0)
    assert ((reading.weights >= 0) & (reading.weights <= 1)).all()
    assert (abs(reading.gaze) <= 1).all() and (abs(reading.lids - 0.7) <= 0.7).all()


@pytest.mark.parametrize("name", TRACKERS)
def test_the_largest_datagrams_are_refused_and_leave_no_memory_behind(name):
    tracker, address = open_tracker(name), write_string(W + "JawDrop" if name == "steamlink" else "/LeftEyeX")
    tracemalloc.start()
    try:
        for count in range(32):
            tracker.handle(address + write_string("," + "fi" * (32000 - count)), 0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert tracker.malformed == 32 and peak < 2**20


def test_a_listener_says_how_to_reach_it_and_when_it_is_reached(free_port, monkeypatch):
    monkeypatch.setattr(listener, "SILENT_S", 0.3)
    tracker, said = open_tracker(f"iphone={free_port}"), []
    with tracker.listening(Monitor(lambda text, _: said.append(text))), socket.socket(type=socket.SOCK_DGRAM) as phone:
        assert f"iphone=0.0.0.0:{free_port}" in said[0]

        def sent(packet: bytes, answer: str) -> bool:
            return phone.sendto(packet, ("127.0.0.1", free_port)) and answer in said[-1]

        wait_until(lambda: sent(b"\1other mode", "cannot be read"))
        wait_until(lambda: sent(GOOD["iphone"], "is sending"))
        wait_until(lambda: "is silent" in said[-1])


def test_all_listen_on_loopback_and_on_ports_of_their_own():
    targets = [open_tracker(name).target for name in TRACKERS]
    check_listeners(targets, [Target.parse(protocol) for protocol in ("Live Link", "OSC", "VMC")])
    assert {target.host for target in targets} == {"127.0.0.1"}


@pytest.mark.parametrize("listening", [":7", "0.0.0.0:7"])
def test_a_loop_and_a_clash_are_named(listening):
    phone = Target.parse("Live Link Face", listening)
    with pytest.raises(BarefacedError, match=r"Live Link to .* loop back into the input for Live Link Face"):
        check_listeners([phone], [Target.parse("Live Link", "localhost:7")])
    with pytest.raises(BarefacedError, match=r"Babble .* clashes with Live Link Face"):
        check_listeners([phone, Target.parse("Babble", 7)])
