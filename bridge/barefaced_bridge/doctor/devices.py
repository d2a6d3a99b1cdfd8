"""Cameras, the virtual camera's driver, and ports."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import asdict

import barefaced
from barefaced import BarefacedError, Capture, Monitor
from barefaced_bridge import Settings, VirtualCamera
from barefaced_bridge.assembly.eye_inputs import eye_source
from barefaced_bridge.assembly.inputs import source_from
from barefaced_bridge.assembly.runtime import listeners_of
from barefaced_bridge.assembly.senders import senders_from
from barefaced_bridge.doctor.finding import Finding
from barefaced_bridge.network.ports import Target, check_listeners

_WATCH_S, _PATIENCE_S = 1.5, 8.0
_SLOW = 0.75  # Of the rate that was asked for.


def check_cameras(settings: Settings) -> Iterator[Finding]:
    """The source in the settings, or else every camera, and then the eye cameras."""
    chosen = settings.input.source
    sources = [info.index for info in barefaced.list_cameras() if not info.is_own_output]
    if chosen is None and not sources:
        yield Finding("Camera", "fault", "None is plugged in. Plug one in, and allow it in the privacy settings.")
    for source in sources if chosen is None else [chosen]:
        try:
            yield _watched("Camera", source_from(settings, str(source)))
        except BarefacedError as error:
            yield Finding("Camera", "fault", str(error))
    eyes = settings.eyes
    for text, wide in ((eyes.left, False), (eyes.right, False), (eyes.side_by_side, True)):
        try:
            if (camera := eye_source(settings, text, wide=wide)) is not None:
                yield _watched("Eye camera", camera)
        except BarefacedError as error:
            yield Finding("Eye camera", "fault", str(error))


def _watched(subject: str, capture: Capture) -> Finding:
    troubles: list[str] = []

    def report(message: str, troubled: bool) -> None:
        troubles.append(message.replace("Waiting for it; c", "C").replace("Waiting for it; p", "P"))
        monitor.stopping.set()

    monitor, last = Monitor(report), None
    timer = threading.Timer(_PATIENCE_S, monitor.stopping.set)
    timer.start()
    try:
        with closing(capture.frames(monitor)) as frames:
            for last in frames:
                if last.time_s >= _WATCH_S:
                    break
    finally:
        timer.cancel()
    if troubles or last is None:
        return Finding(subject, "fault", (*troubles, f"{capture} sends no picture. Check its cable or network.")[0])
    fps, (height, width) = last.index / last.time_s if last.time_s else capture.fps, last.image.shape[:2]
    text = f"{capture} gives {width}x{height} at {fps:.0f} fps."
    if capture.live and fps < _SLOW * capture.fps:
        return Finding(subject, "note", f"{text} Add light, or give it a USB port of its own, for {capture.fps:g}.")
    return Finding(subject, "ok", text)


def check_virtual_camera(settings: Settings) -> Finding:
    """By feeding it for a moment, which is the only sure way."""
    log, quiet = logging.getLogger(VirtualCamera.__module__), logging.Filter("nothing")
    log.addFilter(quiet)  # It would announce that the camera is on.
    try:
        camera = VirtualCamera(**asdict(settings.virtual_camera))
        camera.open(Monitor(), camera.fps)
        camera.close()
    except BarefacedError as error:
        return Finding("Virtual camera", "fault" if settings.outputs.virtual_camera else "note", str(error))
    finally:
        log.removeFilter(quiet)
    return Finding("Virtual camera", "ok", f"Its driver works: {camera.device}.")


def check_ports(settings: Settings) -> Iterator[Finding]:
    """Those that Barefaced listens on. Nothing is sent."""
    try:
        listeners = listeners_of(settings)
        check_listeners(listeners, [sender.target for sender in senders_from(settings)])
    except BarefacedError as error:
        yield Finding("Ports", "fault", str(error))
        return
    yield _free(Target("the studio", settings.webrtc.host, settings.webrtc.port), socket.SOCK_STREAM)
    yield from (_free(listener, socket.SOCK_DGRAM) for listener in listeners)


def _free(target: Target, kind: socket.SocketKind) -> Finding:
    family, address = socket.AF_INET6 if ":" in target.host else socket.AF_INET, (target.host, target.port)
    try:
        if kind == socket.SOCK_STREAM:  # As a server binds, so that connections which have just closed do not count.
            socket.create_server(address, family=family).close()
        else:
            with socket.socket(family, kind) as probe:
                probe.bind(address)
    except (OSError, TypeError, UnicodeError):
        fix = "Close the program that has it, which may be Barefaced, or choose another."
        return Finding("Port", "fault", f"{target.address}, for {target.protocol}, cannot be used. {fix}")
    return Finding("Port", "ok", f"{target.address} is free for {target.protocol}.")
