"""The server's streams, with aiortc as the viewer."""

import asyncio
import json
import re
import threading

import aiohttp
import numpy as np
import pytest
from aiortc import RTCRtpSender

from barefaced_bridge import AudioFile, MediaSettings
from barefaced_bridge.webrtc import peer
from barefaced_bridge.webrtc.encoder import VideoEncoder
from fakes import PATIENCE_S, runtime, until
from peers import FILMED, RESTORED, bearer, camera, post_offer, write_tone

CARD = np.full((2, 2, 3), 38)


@pytest.mark.parametrize("codec", ["h264", "vp8"])
async def test_a_viewer_gets_the_restored_picture_and_its_sound(start, viewer, tmp_path, codec):
    server = await start(MediaSettings(codec=codec, max_side=80), AudioFile(write_tone(tmp_path / "a.wav")))
    async with runtime(camera(), *server.sinks):
        await (one := viewer()).watch(f"{server.url}/whep", server.token("watch"))
        assert re.search(r"a=rtpmap:\d+ (\w+)", one.answer)[1].lower() == codec
        assert (await one.picture(RESTORED)).shape == (48, 80, 3)
        assert await one.pitch_hz() == pytest.approx(1000, abs=30)


async def test_a_viewer_without_the_chosen_codec_gets_the_other(start, viewer):
    server, one = await start(), viewer()
    one.video.setCodecPreferences([each for each in RTCRtpSender.getCapabilities("video").codecs if each.name == "VP8"])
    await one.watch(f"{server.url}/whep", server.token("control"))
    assert "H264" not in one.answer and (await one.picture(CARD)).shape == (360, 640, 3)


async def test_a_viewer_outlasts_the_runtime_and_sees_no_frozen_face(start, viewer):
    server = await start()
    await (one := viewer()).watch(f"{server.url}/whep", server.token("watch"))
    for _ in range(2):
        async with runtime(camera(), *server.sinks):
            await one.picture(RESTORED)
        assert (await one.picture(CARD)).shape == (96, 160, 3)


async def test_the_host_can_watch_the_unrestored_camera(start, viewer):
    server = await start()
    async with runtime(camera(), server.camera_sink):
        await (one := viewer()).watch(f"{server.url}/whep/camera", server.token("control"))
        assert (await one.picture(FILMED)).shape == (96, 160, 3)


async def test_curves_flow_while_the_encoder_is_stuck(start, viewer, monkeypatch):
    server, stuck, release = await start(), threading.Event(), threading.Event()
    monkeypatch.setattr(VideoEncoder, "encode", lambda *_, **__: (stuck.set(), release.wait(PATIENCE_S), ([], 0))[2])
    async with runtime(camera(), *server.sinks), asyncio.timeout(PATIENCE_S):
        await (one := viewer(curves=True)).watch(f"{server.url}/whep", server.token("watch"))
        await until(stuck.is_set)
        messages = [json.loads(await one.messages.get()) for _ in range(10)]
        release.set()
    assert messages[-1]["time_s"] > messages[0]["time_s"] and messages[-1]["rtp_timestamp"] is None
    assert (messages[0]["action_units"]["AU12"], messages[0]["curves"]["JawOpen"]) == (0.5, 0.25)


async def test_media_stays_on_loopback_and_no_name_is_looked_up(start, viewer, receiver, monkeypatch):
    lookups = []
    monkeypatch.setattr("aioice.ice.get_or_create_mdns_protocol", lookups.append)
    server, one = await start(MediaSettings(stun=f"stun:127.0.0.1:{receiver.getsockname()[1]}")), viewer()
    hidden = (await one.offer()).replace(" 127.0.0.1 ", " 0f3c9a52-hidden.local ")
    monkeypatch.setattr(one, "offer", lambda: asyncio.sleep(0, hidden))
    await one.watch(f"{server.url}/whep", server.token("watch"))
    await one.picture(CARD)
    assert set(re.findall(r"a=candidate:\S+ \d+ udp \d+ (\S+)", one.answer)) == {"127.0.0.1"} and not lookups
    receiver.setblocking(False)
    with pytest.raises(BlockingIOError):
        receiver.recv(100)


async def test_a_full_house_refuses_until_someone_leaves_but_never_the_host(start, viewer):
    server = await start(max_viewers=1)
    url, token, offer = f"{server.url}/whep", server.token("watch"), await viewer().offer()
    await (one := viewer()).watch(url, token)
    status, text, _ = await post_offer(url, token, offer)
    assert (status, text[:8]) == (503, "Too many")
    assert (await post_offer(url, server.token("control"), offer))[0] == 201
    for role, expected in [("call", 404), ("watch", 200), ("watch", 404)]:
        async with aiohttp.request("DELETE", server.url + one.location, headers=bearer(server.token(role))) as response:
            assert response.status == expected
    assert (await post_offer(url, token, offer))[0] == 201


async def test_an_offer_may_leave_its_direction_unsaid(start, viewer):
    server, offer = await start(), (await viewer().offer()).replace("a=recvonly\r\n", "")
    status, answer, _ = await post_offer(f"{server.url}/whep", server.token("watch"), offer)
    assert status == 201 and answer.count("a=sendonly") == 2


async def test_an_offer_may_switch_its_sound_off(start, viewer):
    server, offer = await start(), re.sub(r"m=audio \d+", "m=audio 0", await viewer().offer())
    status, answer, _ = await post_offer(f"{server.url}/whep", server.token("watch"), offer)
    assert status == 201 and "m=audio 0 " in answer and "m=video 0 " not in answer


async def test_a_call_takes_one_guest(start, viewer):
    server, offer = await start(), await viewer().offer()
    replies = await asyncio.gather(*(post_offer(f"{server.url}/whep/call", server.token("call"), offer) for _ in "ab"))
    assert sorted(reply[0] for reply in replies) == [201, 503]


async def test_a_viewer_that_never_connects_loses_its_place(start, viewer, monkeypatch):
    monkeypatch.setattr(peer, "CONNECT_S", 0.1)
    server = await start()
    assert (await post_offer(f"{server.url}/whep", server.token("watch"), await viewer().offer()))[0] == 201
    await until(lambda: not server.viewers and not server.picture_sink.feed.pictures.readers)


async def test_a_viewer_that_falls_silent_is_dropped_and_another_plays_on(start, viewer, monkeypatch):
    server, silent, other = await start(), viewer(), viewer()
    async with runtime(camera(), *server.sinks):
        for each in (silent, other):
            await each.watch(f"{server.url}/whep", server.token("watch"))
            await each.picture(RESTORED)
        for protocol in silent.video.sender.transport.transport._connection._protocols:
            protocol.transport.pause_reading()
            monkeypatch.setattr(protocol.transport, "sendto", lambda *_: None)
        await until(lambda: server.viewers == 1)
        assert other.connection.connectionState == "connected"


async def test_revoking_a_link_ends_its_sessions_and_its_token(start, viewer):
    server, one = await start(), viewer()
    await one.watch(url := f"{server.url}/whep", old := server.token("watch"))
    await one.picture(CARD)
    await server.revoke("watch")
    assert server.viewers == 0 and (await post_offer(url, old, await one.offer()))[0] == 401


@pytest.mark.parametrize(
    ("spoil", "status", "words"),
    [
        (lambda sdp: "", 400, "one video section"),
        (lambda sdp: b"\xff\x00m=", 400, "one video section"),
        (lambda sdp: "v=0\r\nm=video nonsense\r\n", 400, "not SDP"),
        (lambda sdp: sdp + sdp[sdp.index("m=video") :], 400, "at most one"),
        (lambda sdp: re.sub("a=group.*\n", "", sdp), 400, "max-bundle"),
        (lambda sdp: re.sub("m=audio.*\n", "", sdp), 400, "one mid"),
        (lambda sdp: sdp.replace("a=mid:1", "a=mid:0"), 400, "mid of its own"),
        (lambda sdp: sdp.replace("BUNDLE", "BUNDLE other"), 400, "max-bundle"),
        (lambda sdp: re.sub(r"m=video \d+", "m=video 0", sdp), 400, "switched off"),
        (lambda sdp: re.sub("a=ice-pwd.*\n", "", sdp), 400, "incomplete"),
        (lambda sdp: re.sub("a=fingerprint.*\n", "", sdp), 400, "incomplete"),
        (lambda sdp: re.sub("VP8|H264", "AV1", sdp), 400, "neither H.264 nor VP8"),
        (lambda sdp: sdp.replace("recvonly", "sendonly"), 400, "recvonly"),
        (lambda sdp: sdp + "a=x\r\n" * 20000, 413, "too large"),
    ],
)
async def test_a_bad_offer_gets_one_line_and_takes_no_place(start, viewer, spoil, status, words):
    server = await start()
    got, text, _ = await post_offer(f"{server.url}/whep", server.token("watch"), spoil(await viewer().offer()))
    assert got == status and words in text and "\n" not in text
    assert server.viewers == 0 and not server.picture_sink.feed.pictures.readers
