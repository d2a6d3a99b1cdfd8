"""From settings to a runtime."""

import logging
from collections.abc import Iterable
from typing import Literal

import barefaced
from barefaced import REGION_SHAPES, Controls, EyeCameras, Neutral, Options, Runtime, Sink, Source
from barefaced_bridge.curves.udp import UdpSink
from barefaced_bridge.network.ports import Target, check_listeners
from barefaced_bridge.settings.tables import Settings
from barefaced_bridge.trackers.naming import open_tracker

log = logging.getLogger(__name__)


def runtime_from(
    settings: Settings,
    source: Source,
    *,
    sinks: Iterable[Sink] = (),
    eyes: EyeCameras | None = None,
    neutral: Neutral | Literal["clip"] | None = None,
    in_place: bool = False,
) -> Runtime:
    """With the profile, rig, model, outside trackers and controls that the settings name. Raises a `BarefacedError`."""
    sinks, trackers = list(sinks), [open_tracker(text) for text in settings.trackers.listen]
    check_listeners(listeners_of(settings), [sink.target for sink in sinks if isinstance(sink, UdpSink)])
    options = Options(
        rig=barefaced.Rig.load(settings.rig) if settings.rig else None,
        head_mounted=settings.input.head_mounted,
        face=settings.input.face,
        owner_only=settings.owner_only,
        model=barefaced.TrainedModel.load(settings.model) if settings.model else None,
        neutral=neutral,
        in_place=in_place,
    )
    profile = barefaced.Profile.load(settings.profile) if settings.profile else None
    runtime = Runtime(source, profile=profile, eyes=eyes, outside=trackers, sinks=sinks, options=options)
    set_controls(runtime.controls, settings)
    if options.head_mounted and profile:
        log.warning("With --head-mounted no headset is looked for or removed: the profile gives only the neutral face.")
    if options.model:
        log.info("%s", options.model.summary)
    return runtime


def set_controls(controls: Controls, settings: Settings) -> None:
    controls.fallback, controls.visor, controls.tuning = settings.fallback, settings.visor, settings.tunings()
    for region in REGION_SHAPES:
        controls.set_source(region, getattr(settings.trackers, region))


def listeners_of(settings: Settings) -> list[Target]:
    """Where the outside trackers and the commands come in."""
    commands = [] if settings.osc.commands is None else [Target.parse("OSC commands", settings.osc.commands)]
    return [*(open_tracker(text).target for text in settings.trackers.listen), *commands]
