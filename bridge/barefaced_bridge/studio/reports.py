"""What the page is told: the state of things, each frame's face, and what never changes."""

import asyncio
from typing import Any

import numpy as np

import barefaced
from barefaced import ACTION_UNITS, BLENDSHAPES, CURVES, REGION_SHAPES, BarefacedError, Result
from barefaced_bridge import DEFAULT_PORTS, list_microphones
from barefaced_bridge.curves.mirror import for_avatar
from barefaced_bridge.studio.actions import SHOWN
from barefaced_bridge.studio.desk import Desk
from barefaced_bridge.trackers.naming import TRACKERS


def state_of(desk: Desk) -> dict[str, Any]:
    """It holds no password, and no token but the guests'."""
    run, server, latest = desk.run, desk.server, desk.viewfinder.latest
    face = latest and latest.state
    return {
        "camera": "starting" if desk.starting else "running" if run and not run.ended else "stopped",
        "first_run": desk.first_run,
        "troubles": [desk.problem] if desk.problem else list(run.troubles.values()) if run else [],
        "settings": {name: getattr(desk.settings, name) for name in (*SHOWN, "outputs")},
        "face": face and {name: bool(getattr(face, name)) for name in ("tracked", "worn", "stranger")},
        "regions": face and face.tracked and {name: getattr(face, name).source for name in REGION_SHAPES},
        "sources": run.runtime.controls.source_choices if run else (),
        "paused": bool(run and run.runtime.controls.paused),
        "outputs": run.outputs.describe() if run and not run.ended else {},
        "links": {role: server.link(role) for role in ("watch", "call")},
        "viewers": server.viewers,
        "guest": server.guest.present,
        "events": list(desk.events),
    }


def face_of(result: Result, desk: Desk) -> dict[str, Any]:
    """The curves are the outgoing ones: tuned, mirrored and with the head scaled. Points are in the frame's pixels."""
    state, expression, (height, width) = result.state, result.expression, result.frame.image.shape[:2]
    outgoing = for_avatar(expression, desk.running.outputs.head, mirror=desk.settings.mirror.avatar)
    report = {
        "size": (width, height),
        "units": list(map(float, expression.action_units.values())),
        "measured": expression.measured,
        "curves": list(map(float, outgoing.curves.values())),
    }
    if state.pose and state.landmarks is not None:
        report["landmarks"] = (4 * state.landmarks[:, :2]).astype(int).ravel().tolist()
        report["axes"] = state.pose.project(70 * np.eye(4, 3, -1))[:, :2].tolist()
        report["angles"] = state.pose.angles
    return report


def constants(desk: Desk) -> dict[str, Any]:
    head = barefaced.mannequin()
    return {
        "units": ACTION_UNITS,
        "curves": CURVES,
        "shapes": BLENDSHAPES,
        "ports": DEFAULT_PORTS,
        "trackers": {name: kind.title for name, kind in TRACKERS.items()},
        "settings_file": str(desk.settings_file),
        "folder": str(desk.folder),
        "head": {
            "vertices": _hundredths(head.vertices),
            "shapes": [_hundredths(shape) for shape in head.shapes],
            "pupils": _hundredths(head.pupils),
            **{part: getattr(head, part).ravel().tolist() for part in ("skin", "eyes", "mouth")},
        },
    }


async def devices() -> dict[str, Any]:
    """A camera is named by its name, which survives replugging, unless another has the same."""
    found = [info for info in await asyncio.to_thread(barefaced.list_cameras) if not info.is_own_output]
    names = [info.name for info in found]
    cameras = [
        {"name": info.name or f"Camera {info.index}", "index": info.index}
        | {"source": info.name if info.name and names.count(info.name) == 1 else info.index}
        for info in found
    ]
    try:
        return {"cameras": cameras, "microphones": sorted({*(await asyncio.to_thread(list_microphones)).values()})}
    except BarefacedError as error:
        return {"cameras": cameras, "microphones": [], "no_microphones": str(error)}


def _hundredths(millimetres: np.ndarray[Any, Any]) -> Any:
    return np.rint(100 * millimetres).astype(int).ravel().tolist()
