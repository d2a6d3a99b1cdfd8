"""The flags of `barefaced run`. Each is None unless it is given, so that the settings file can supply it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

_VALUE_OPTIONAL = ("--livelink", "--osc", "--vmc", "--commands", "--microphone")


class RunCommand(TyperCommand):
    """Lets the value after some flags be left out, which Typer cannot express."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        source_first = bool(args) and not args[0].startswith("-")

        def is_value(word: str) -> bool:
            return not word.startswith("-") and (source_first or bool(re.fullmatch(r"[^/]*:\d+", word)))

        filled = [
            f"{word}=" if word in _VALUE_OPTIONAL and not is_value(after) else word
            for word, after in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, filled)


def _flag(name: str, value: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=value, help=text, **more)


def _address(name: str, text: str) -> Any:
    return _flag(name, "[HOST:PORT]", f"{text}, by default on this machine.")


def _region(region: str) -> Any:
    return _flag(f"--{region}-from", "NAME", f"Where the {region} come from: a tracker, camera, or auto.")


Sources = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE",
        help="A camera's number or name, an HTTP or RTSP address, or any number of videos, pictures and folders.",
        show_default=False,
    ),
]

Profile = Annotated[str | None, _flag("--profile", "FILE", "From `barefaced enrol`. A bare face needs none.")]
OwnerOnly = Annotated[
    bool | None,
    _flag("--owner-only/--any-wearer", None, "Whether a wearer must look like the profile to get its face."),
]
Rig = Annotated[str | None, _flag("--rig", "FILE", "From `barefaced calibrate`.")]
Model = Annotated[str | None, _flag("--model", "FILE", "From `barefaced train`.")]
HeadMounted = Annotated[bool | None, _flag("--head-mounted/--no-head-mounted", None, "The face fills the frame.")]
Face = Annotated[
    Literal["largest", "central", "leftmost", "rightmost"] | None,
    _flag("--face", None, "Which of several faces to take. [default: largest]"),
]
Neutral = Annotated[
    str | None, _flag("--neutral", "clip|FILE", "The face at rest: each video's median, or that of this file.")
]
Sequence = Annotated[bool, _flag("--sequence", None, "The pictures in a folder are the frames of one video.")]

Trackers = Annotated[
    list[str] | None,
    _flag("--tracker", "NAME[=HOST:PORT]", "Listen to steamlink, alvr, eyetrackvr, babble or iphone. Can repeat."),
]
EyesFrom = Annotated[str | None, _region("eyes")]
BrowsFrom = Annotated[str | None, _region("brows")]
MouthFrom = Annotated[str | None, _flag("--mouth-from", "NAME", "The same for the mouth.")]
Commands = Annotated[str | None, _address("--commands", "Obey OSC commands")]

Videos = Annotated[list[Path] | None, _flag("--out", "FILE", "Record the picture: .mp4, or .mkv for lossless.")]
Tables = Annotated[list[Path] | None, _flag("--csv", "FILE", "Record action units and curves.")]
Takes = Annotated[list[Path] | None, _flag("--take", "FILE", "Record takes for Unreal: a .csv, or a folder.")]
Stats = Annotated[list[Path] | None, _flag("--stats", "FILE", "Write frame counts and timings as JSON.")]
LiveLink = Annotated[list[str] | None, _address("--livelink", "Send Live Link Face to Unreal")]
Osc = Annotated[list[str] | None, _address("--osc", "Send OSC")]
Vmc = Annotated[list[str] | None, _address("--vmc", "Send VMC")]
VirtualCamera = Annotated[bool, _flag("--virtual-camera", None, "Be a webcam for calls.")]
Whip = Annotated[list[str] | None, _flag("--whip", "URL", "Publish to a media server.")]
Watch = Annotated[bool, _flag("--watch", None, "Print a link at which a browser can watch.")]
Call = Annotated[bool, _flag("--call", None, "Print a link for a guest to call, and one for you.")]

Fallback = Annotated[
    Literal["camera", "blur", "card"] | None, _flag("--fallback", None, "What to show while the face is lost.")
]
Visor = Annotated[float | None, _flag("--visor", "0..1", "How much of the headset still shows.")]
Subject = Annotated[str | None, _flag("--subject", "NAME", "The Live Link subject's name.")]
MirrorAvatar = Annotated[
    bool | None, _flag("--mirror-avatar/--no-mirror-avatar", None, "Make the avatar act as a mirror.")
]
HeadScale = Annotated[float | None, _flag("--head-scale", "N", "Scale the avatar's head rotation; 0 turns it off.")]
ZeroHead = Annotated[bool | None, _flag("--zero-head/--no-zero-head", None, "Take the first pose as straight ahead.")]
Slate = Annotated[str | None, _flag("--slate", "NAME", "What takes in a folder are named after.")]
TakeVideo = Annotated[Literal["camera", "restored"] | None, _flag("--take-video", None, "Keep video with each take.")]
TakeWait = Annotated[bool | None, _flag("--take-wait/--no-take-wait", None, "Record only on an OSC command.")]

Microphone = Annotated[str | None, _flag("--microphone", "[NAME]", "Add its sound to recordings and WebRTC.")]
AudioFile = Annotated[str | None, _flag("--audio", "FILE", "Take the sound from this file.")]
AudioDelay = Annotated[float | None, _flag("--audio-delay", "MS", "Make the sound later.")]
Mute = Annotated[bool | None, _flag("--mute/--no-mute", None, "No sound, not even a video's own.")]
Port = Annotated[int | None, _flag("--port", "N", "The port of the links; 0 for any.")]
Bitrate = Annotated[int | None, _flag("--bitrate", "KBPS", "The most that WebRTC sends to each peer.")]
Codec = Annotated[Literal["h264", "vp8"] | None, _flag("--codec", None, "WebRTC's preferred codec.")]
WhipToken = Annotated[
    str | None, _flag("--whip-token", "TOKEN", "The media server's bearer token.", envvar="BAREFACED_WHIP_TOKEN")
]
