"""`barefaced unreal`"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from barefaced_bridge.cli.options import SettingsOption, overridden

if TYPE_CHECKING:
    from barefaced import Expression

unreal = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Set up and check an Unreal project.")


def _addresses(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="HOST:PORT", help=f"{text} The host or the port may be left out.")


LiveLinkOption = Annotated[list[str] | None, _addresses("--livelink", "Send Live Link Face there.")]
OscOption = Annotated[list[str] | None, _addresses("--osc", "Send OSC there.")]
VmcOption = Annotated[list[str] | None, _addresses("--vmc", "Send VMC there.")]
PluginOption = Annotated[bool, typer.Option("--plugin", help="Send to the Barefaced plugin on this machine.")]
SubjectOption = Annotated[str | None, typer.Option(metavar="NAME", help="The Live Link subject's name.")]
LoopOption = Annotated[bool, typer.Option("--loop", help="Repeat until Ctrl-C.")]


@unreal.command()
def install(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A .uproject file, or its folder.")],
    plugin: Annotated[bool, typer.Option("--plugin", help="Add the C++ plugin, which needs a compiler.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the files, and change none.")] = False,
) -> None:
    """Make a project receive Barefaced. Without --plugin it needs no compiler."""
    from barefaced_bridge.unreal.project import install_unreal

    changed = install_unreal(project, plugin=plugin, dry_run=dry_run)
    for path in changed:
        print("Would write" if dry_run else "Wrote", path)
    if not changed:
        print("The project is already set up.")
    elif not dry_run:
        then = ", let it build the plugin, then run: barefaced unreal test --plugin"
        print("Restart the Unreal editor" + (then if plugin else ", then run: barefaced unreal test"))


@unreal.command("test")
def sweep_curves(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="CURVE", help="Names or their beginnings: JawOpen, Brow, AU12.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.05, max=60, help="How long each curve takes.")] = 1.0,
    livelink: LiveLinkOption = None,
    osc: OscOption = None,
    vmc: VmcOption = None,
    plugin: PluginOption = False,
    subject: SubjectOption = None,
    loop: LoopOption = False,
    settings_file: SettingsOption = None,
) -> None:
    """Move each curve in turn and name it, to check a rig without a camera.

    With no output flag, Live Link Face goes to this machine.
    """
    from itertools import cycle

    from barefaced import ACTION_UNITS, CURVES
    from barefaced_bridge.unreal.playback import channels_named, sweep

    if not seconds > 0:
        raise typer.BadParameter("It must be a number.", param_hint="--seconds")
    chosen = channels_named(names or (CURVES + ACTION_UNITS if osc or plugin else CURVES))
    _send(sweep(cycle(chosen) if loop else chosen, seconds), livelink, osc, vmc, plugin, subject, settings_file)


@unreal.command()
def replay(
    take: Annotated[Path, typer.Argument(metavar="TAKE", help="A CSV from --take or from the Live Link Face app.")],
    livelink: LiveLinkOption = None,
    osc: OscOption = None,
    vmc: VmcOption = None,
    plugin: PluginOption = False,
    subject: SubjectOption = None,
    loop: LoopOption = False,
    settings_file: SettingsOption = None,
) -> None:
    """Send a recorded take again, at its own speed.

    With no output flag, Live Link Face goes to this machine.
    """
    from barefaced_bridge.unreal.playback import looped
    from barefaced_bridge.unreal.take_file import read_take

    frames = read_take(take)
    print(f"{take}: {len(frames)} frames over {frames[-1].time_s:.2f} s.", flush=True)
    _send(looped(frames) if loop else frames, livelink, osc, vmc, plugin, subject, settings_file)


def _send(
    expressions: Iterable[Expression],
    livelink: list[str] | None,
    osc: list[str] | None,
    vmc: list[str] | None,
    plugin: bool,
    subject: str | None,
    settings_file: Path | None,
) -> None:
    from barefaced_bridge import load_settings
    from barefaced_bridge.assembly.senders import senders_from
    from barefaced_bridge.unreal.playback import play

    osc = [*(osc or ()), *([""] if plugin else [])]
    outputs = {"livelink": livelink or ([] if osc or vmc else [""]), "osc": osc, "vmc": vmc or []}
    senders = senders_from(overridden(load_settings(settings_file), outputs=outputs, livelink={"subject": subject}))
    print(f"Sending {', '.join(map(str, senders))}. Press Ctrl-C to stop.", flush=True)
    with suppress(KeyboardInterrupt):
        play(expressions, senders)
