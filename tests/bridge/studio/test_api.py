"""The studio over HTTP, with quick stand-ins for the stages."""

import asyncio
import json
import socket
from pathlib import Path
from unittest.mock import Mock

import cv2
import pytest
from pythonosc.udp_client import SimpleUDPClient

from barefaced import Arrays, VideoFile, astronaut, enrol
from barefaced_bridge import AudioFile, LiveLinkPacket, VideoRecorder, read_take, runtime_from
from fakes import replace_stages, until
from peers import RESTORED, Viewer, chart, write_tone


@pytest.fixture(autouse=True)
def _fake_stages(monkeypatch):
    replace_stages(monkeypatch.setattr)


@pytest.fixture
async def client(start, clip):
    return await start(input={"source": clip})


def address(udp: socket.socket) -> str:
    return f"127.0.0.1:{udp.getsockname()[1]}"


def is_enrolled(state: dict) -> bool:
    return state["enrolment"]["phase"] in ("preview", "failed")


async def test_only_the_control_token_reaches_the_studio(client):
    server, names = client.studio.server, ("state", "faces", "figures", "constants", "devices", "driver")
    routes = [("GET", path) for path in ("/", "/api/pictures/left", "/api/portraits/a", *(f"/api/{n}" for n in names))]
    routes += [("POST", path) for path in ("/api/do", "/whep/camera", "/whep/preview", "/whep/rehearsal/worn")]
    askers = [
        ({"Authorization": "Bearer wrong"}, 401),
        *(({"Authorization": f"Bearer {server.token(role)}"}, 403) for role in ("watch", "call")),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Host": "elsewhere.example"}, 403),
    ]
    for headers, status in askers:
        for method, path in routes:
            async with client.session.request(method, path, headers=headers) as response:
                assert (path, response.status) == (path, status)
    async with client.session.get("/") as page:
        assert page.status == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]


async def test_a_change_is_applied_and_saved_and_a_flag_is_not(client, tmp_path):
    (tmp_path / "settings.toml").write_text("# Mine.\nfallback = 'card'\n")
    run = client.studio.desk.run
    state = await client.do(
        "change", settings={"visor": 0.3, "tuning": {"JawOpen": {"gain": 2}}, "whip": {"token": "s3"}}
    )
    controls = client.studio.desk.run.runtime.controls
    assert client.studio.desk.run is run and (controls.visor, controls.tuning["JawOpen"].gain) == (0.3, 2)
    saved = client.saved
    assert (saved.visor, saved.fallback, saved.whip.token, saved.input.source) == (0.3, "card", "s3", None)
    assert "# Mine." in (tmp_path / "settings.toml").read_text() and '"s3"' not in json.dumps(state)

    await client.do("change", settings={"input": {"rotate": 90}})
    assert (await client.heard("faces", bool))["size"] == [48, 64]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"input": {"source": "gone.mp4"}}, "does not exist"),
        ({"input": {"rotate": 45}}, "input.rotate"),
        ({"tuning": {"Jaws": {"gain": 2}}}, "no channel"),
        ({"trackers": {"eyes": "babble"}, "visor": 1}, "not a tracker of this run"),
        ({"head": {"scale": 99}}, "cannot scale"),
        ({"webrtc": {"port": 1}}, "Edit the settings file"),
        ([], "not understood"),
    ],
)
async def test_a_bad_change_is_explained_and_changes_nothing(client, tmp_path, settings, cause):
    desk = client.studio.desk
    before = desk.settings, desk.run
    assert cause in await client.refusal("change", settings=settings)
    assert (desk.settings, desk.run) == before and desk.run.runtime.controls.visor == 0
    assert not (tmp_path / "settings.toml").exists()


async def test_a_neutral_outlasts_a_new_run_but_not_a_change_of_camera(client, monkeypatch):
    monkeypatch.setattr("barefaced.clip_neutral", lambda frames: len(frames) or None)
    monkeypatch.setattr("barefaced_bridge.studio.run.runtime_from", made := Mock(wraps=runtime_from))
    desk = client.studio.desk
    await client.do("gesture", name="set_neutral")
    await until(lambda: desk.viewfinder.resting.neutral_for(desk.settings) == 3)
    await client.do("change", settings={"owner_only": False})
    assert made.call_args.kwargs["neutral"] == 3
    await client.do("change", settings={"input": {"rotate": 90}})
    assert made.call_args.kwargs["neutral"] is None


async def test_the_old_run_comes_back_when_a_new_one_cannot_start(client, receiver):
    listen = [f"babble={address(receiver)}"]
    assert address(receiver) in await client.refusal("change", settings={"trackers": {"listen": listen}})
    state = await client.heard("state", lambda state: state["face"])
    assert (state["camera"], state["troubles"], state["settings"]["trackers"]["listen"]) == ("running", [], [])


async def test_a_camera_and_a_profile_that_have_both_gone_can_be_mended(start, clip, tmp_path):
    client = await start(input={"source": "gone.mp4"}, profile=str(tmp_path / "gone.face"))
    assert "gone.mp4" in client.studio.state()["troubles"][0]
    assert "No camera is running" in await client.refusal("switch", output="take", on=True)
    assert "gone.face" in (await client.do("change", settings={"input": {"source": clip}}))["troubles"][0]
    state = await client.do("use", key=None)
    assert (state["camera"], state["troubles"]) == ("running", [])


async def test_an_output_shows_its_true_state_and_is_on_the_next_day(start, client, clip, receiver):
    state = await client.do("switch", output="livelink", on=True, address=address(receiver))
    assert state["outputs"]["livelink"]["state"] == "on"
    await client.do("change", settings={"livelink": {"subject": "Ada"}})
    while LiveLinkPacket.decode(await asyncio.to_thread(receiver.recv, 1024)).subject != "Ada":
        pass
    assert (await start(input={"source": clip})).studio.state()["outputs"]["livelink"]["state"] == "on"

    for output, where, cause in (("osc", address(receiver), "clashes"), ("vmc", "a b", "not an address")):
        line = (await client.do("switch", output=output, on=True, address=where))["outputs"][output]
        assert line["state"] == "failed" and cause in line["detail"] and not getattr(client.saved.outputs, output)
    line = (await client.do("switch", output="virtual_camera", on=True))["outputs"]["virtual_camera"]
    assert line["state"] == "failed" and "Install" in line["detail"]

    receiver.close()
    state = await client.heard("state", lambda state: state["outputs"]["livelink"]["state"] == "trouble")
    assert "nothing is listening" in state["outputs"]["livelink"]["detail"]
    assert (await client.do("switch", output="livelink", on=False))["outputs"]["livelink"]["state"] == "off"
    assert client.saved.outputs.livelink == ()


async def test_a_damaged_settings_file_is_left_alone_and_stops_nothing(client, receiver, tmp_path):
    await client.do("switch", output="osc", on=True, address=address(receiver))
    (tmp_path / "settings.toml").write_text("[half")
    assert "done, but not saved" in await client.refusal("switch", output="osc", on=False)
    assert client.studio.state()["outputs"]["osc"]["state"] == "off"
    assert (tmp_path / "settings.toml").read_text() == "[half"


async def test_a_recording_outlasts_the_clip_and_cannot_be_interrupted(client):
    await client.do("switch", output="recording", on=True)
    runtime = client.studio.desk.run.runtime
    enough = runtime.stats.frames + 20
    await until(lambda: runtime.stats.frames - runtime.stats.dropped_at.get("synthesis", 0) > enough)
    assert "Stop the recording" in await client.refusal("change", settings={"input": {"rotate": 90}})
    note = (await client.do("switch", output="recording", on=False))["outputs"]["recording"]["detail"]
    assert len(list(VideoFile(note.removeprefix("Saved ")))) > 12


async def test_a_wearer_starts_a_take_and_pauses_over_osc(client, free_port, tmp_path):
    await client.do("change", settings={"osc": {"commands": free_port}})
    with SimpleUDPClient("127.0.0.1", free_port) as wearer:
        wearer.send_message("/barefaced/take/start", "../Act 1")
        wearer.send_message("/barefaced/pause", [])
        state = await client.heard(
            "state", lambda now: now["paused"] and now["outputs"]["take"]["detail"][-4:] == ".csv"
        )
        take = Path(state["outputs"]["take"]["detail"])
        await until(lambda: take.read_text().count("\n") > 2)
        wearer.send_message("/barefaced/take/stop", [])
        await client.heard("state", lambda state: state["outputs"]["take"]["detail"] == f"Saved {take}")
    assert take == tmp_path / "recordings/Takes/Act-1_take_001_Barefaced.csv" and read_take(take)


async def test_a_take_that_is_asked_for_with_no_camera_is_logged(start, free_port, caplog):
    await start(osc={"commands": free_port})
    with SimpleUDPClient("127.0.0.1", free_port) as wearer:
        wearer.send_message("/barefaced/take/start", [])
    await until(lambda: "take/start failed: No camera is running" in caplog.text)


async def test_a_recording_has_the_microphone_though_a_clip_stands_in_for_the_camera(
    start, clip, tmp_path, monkeypatch
):
    voice = AudioFile(write_tone(tmp_path / "voice.wav", seconds=1))
    monkeypatch.setattr("barefaced_bridge.Microphone", lambda *_, **__: voice)
    client = await start(input={"source": clip}, audio={"microphone": ""})
    await client.do("switch", output="recording", on=True)
    (recorder,) = (sink for sink in client.studio.desk.run.runtime.sinks if isinstance(sink, VideoRecorder))
    assert recorder.audio is voice


async def test_cancelling_an_enrolment_stores_nothing(client, tmp_path):
    await client.do("enrol")
    state = await client.heard("state", lambda state: state["enrolment"].get("hindrances"))
    assert state["enrolment"]["hindrances"] == ["No face is in view. Face the camera."]
    assert "Enrol first" in await client.refusal("keep", name="Ada")
    assert "interrupt the enrolment" in await client.refusal("change", settings={"input": {"rotate": 90}})
    assert (await client.do("cancel"))["enrolment"] is None and not (tmp_path / "profiles").exists()
    assert "no longer there" in await client.refusal("delete", key="../settings")


async def test_a_watcher_gets_the_restored_picture_through_a_new_run(start, tmp_path):
    cv2.imwrite(str(tmp_path / "chart.png"), chart())
    client, viewer = await start(input={"source": str(tmp_path / "chart.png")}), Viewer(sound=False)
    try:
        await viewer.watch(f"{client.studio.server.url}/whep", client.studio.server.token("watch"))
        assert (await viewer.picture(RESTORED)).shape == chart().shape
        assert (await client.do("change", settings={"mirror": {"input": True}}))["viewers"] == 1
        await viewer.picture(RESTORED[:, ::-1])
    finally:
        await viewer.connection.close()


async def test_whip_is_not_shown_as_on_until_the_server_accepts(client, serve):
    state = await client.do("switch", output="whip", on=True, address=serve(lambda request: None) + "/whip")
    assert state["outputs"]["whip"]["state"] != "on"
    state = await client.heard("state", lambda state: state["outputs"]["whip"]["state"] != "connecting")
    assert state["outputs"]["whip"]["state"] in ("trouble", "failed") and "501" in state["outputs"]["whip"]["detail"]


async def test_a_profile_is_extended_in_place_and_only_when_it_is_kept(start, tmp_path):
    cv2.imwrite(str(tmp_path / "face.png"), astronaut())
    client = await start(input={"source": str(tmp_path / "face.png")}, enrolment_s=1.5)
    library = client.studio.profiles.library
    earlier = await asyncio.to_thread(enrol, Arrays([astronaut()] * 5))
    key, other = library.save(earlier, "Ada"), library.save(earlier, "Bob")
    await client.do("use", key=key)
    run, before = client.studio.desk.run, library.path(key).read_bytes()

    await client.do("enrol", extend=key)
    while "too briefly" in (outcome := (await client.heard("state", is_enrolled))["enrolment"]).get("message", ""):
        await client.do("enrol", extend=key)  # A starved machine showed it too few frames.
    assert "already" in await client.refusal("keep", name="bob")
    assert outcome["phase"] == "preview" and library.path(key).read_bytes() == before
    state = await client.do("keep", name="Ada at work")
    assert state["profiles"][key]["views"] > 5 and state["profiles"].keys() == {key, other}
    assert client.studio.desk.run is not run and state["profile"]["key"] == key

    assert (await client.do("rename", key=other, name="Eve"))["profiles"][other]["name"] == "Eve"
    await client.do("use", key=other)
    assert client.saved.profile == str(library.path(other))
