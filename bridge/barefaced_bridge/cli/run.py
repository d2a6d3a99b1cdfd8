"""`barefaced run`"""

import os

from barefaced_bridge.cli import eye_options, options
from barefaced_bridge.cli import run_flags as flag


def run(
    sources: flag.Sources = None,
    profile: flag.Profile = None,
    videos: flag.Videos = None,
    tables: flag.Tables = None,
    takes: flag.Takes = None,
    stats: flag.Stats = None,
    virtual_camera: flag.VirtualCamera = False,
    livelink: flag.LiveLink = None,
    osc: flag.Osc = None,
    vmc: flag.Vmc = None,
    watch: flag.Watch = False,
    call: flag.Call = False,
    whip: flag.Whip = None,
    rotate: options.RotateOption = None,
    unmirror: options.UnmirrorOption = None,
    head_mounted: flag.HeadMounted = None,
    face: flag.Face = None,
    sequence: flag.Sequence = False,
    neutral: flag.Neutral = None,
    model: flag.Model = None,
    rig: flag.Rig = None,
    owner_only: flag.OwnerOnly = None,
    eye_left: eye_options.EyeLeftOption = None,
    eye_right: eye_options.EyeRightOption = None,
    eyes: eye_options.EyesOption = None,
    eye_offset: eye_options.EyeOffsetOption = None,
    left_mount: eye_options.LeftMountOption = None,
    right_mount: eye_options.RightMountOption = None,
    trackers: flag.Trackers = None,
    eyes_from: flag.EyesFrom = None,
    brows_from: flag.BrowsFrom = None,
    mouth_from: flag.MouthFrom = None,
    commands: flag.Commands = None,
    fallback: flag.Fallback = None,
    visor: flag.Visor = None,
    subject: flag.Subject = None,
    mirror_avatar: flag.MirrorAvatar = None,
    head_scale: flag.HeadScale = None,
    zero_head: flag.ZeroHead = None,
    slate: flag.Slate = None,
    take_video: flag.TakeVideo = None,
    take_wait: flag.TakeWait = None,
    microphone: flag.Microphone = None,
    audio_file: flag.AudioFile = None,
    audio_delay: flag.AudioDelay = None,
    mute: flag.Mute = None,
    port: flag.Port = None,
    bitrate: flag.Bitrate = None,
    codec: flag.Codec = None,
    whip_token: flag.WhipToken = None,
    settings_file: options.SettingsOption = None,
) -> None:
    """Remove the headset, and send or record the picture and the curves.

    Output flags can repeat. With none, the outputs in the settings file are used.
    """
    # The runtime would idle this pool anyway, but only after its threads had spun through the start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from barefaced import check_outputs
    from barefaced_bridge import load_settings, runtime_from
    from barefaced_bridge.assembly.eye_inputs import EyeFlags, eyes_for
    from barefaced_bridge.assembly.inputs import capture_from, files_read, neutral_from
    from barefaced_bridge.assembly.outputs import Files, Outputs
    from barefaced_bridge.cli.session import run_to_end

    settings, files = load_settings(settings_file), Files(videos or [], tables or [], takes or [], stats or [])
    live = {"livelink": livelink, "osc": osc, "vmc": vmc, "whip": whip}
    switches = {"virtual_camera": virtual_camera, "watch": watch, "call": call}
    if any([*live.values(), *switches.values(), videos, tables, takes]):
        settings = settings.updated(outputs=live | switches)
    if microphone is not None or audio_file is not None:
        settings = settings.updated(audio={"microphone": microphone, "file": audio_file, "mute": False})
    if trackers:  # The saved choices may name trackers that these replace.
        settings = settings.updated(trackers=None)
    settings = options.overridden(
        settings,
        profile=profile,
        owner_only=owner_only,
        rig=rig,
        model=model,
        fallback=fallback,
        visor=visor,
        input={"head_mounted": head_mounted, "face": face},
        trackers={"listen": trackers, "eyes": eyes_from, "brows": brows_from, "mouth": mouth_from},
        mirror={"avatar": mirror_avatar},
        head={"scale": head_scale, "zero": zero_head},
        livelink={"subject": subject},
        osc={"commands": commands},
        takes={"slate": slate, "video": take_video, "wait": take_wait},
        audio={"delay_ms": audio_delay, "mute": mute},
        webrtc={"port": port},
        media={"bitrate_kbps": bitrate, "codec": codec},
        whip={"token": whip_token},
    )
    capture = capture_from(settings, sources or [], rotate, unmirror, sequence=sequence)
    eye_flags = EyeFlags(eye_left, eye_right, eyes, left_mount, right_mount, eye_offset)
    eye_cameras = eyes_for(capture, settings, settings_file, eye_flags)
    outputs = Outputs(settings, files, capture)
    check_outputs(files.replaced, files_read(settings, settings_file, capture, eye_cameras, neutral))
    at_rest = neutral_from(neutral, settings, capture)
    in_place = settings.takes.video != "camera"  # No other output shows the camera's own picture.
    runtime = runtime_from(settings, capture, sinks=outputs.sinks, eyes=eye_cameras, neutral=at_rest, in_place=in_place)
    run_to_end(runtime, capture, outputs)
