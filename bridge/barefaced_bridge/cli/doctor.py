"""`barefaced doctor`"""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from barefaced_bridge.cli.options import SettingsOption, SourceArgument, overridden

if TYPE_CHECKING:
    from barefaced_bridge.doctor.finding import Finding

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


def doctor(source: SourceArgument = None, settings_file: SettingsOption = None) -> None:
    """Check the cameras, models, virtual camera, ports and speed, and print the fix for each fault."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    faults = 0
    logging.disable(logging.WARNING)  # The findings say the same.
    try:
        for finding in _findings(source, settings_file):
            faults += finding.verdict == "fault"
            verdict = typer.style(f"{finding.verdict:5}", _COLOURS[finding.verdict], bold=True)
            typer.echo(f"{verdict}  {finding.subject + ':':15} {finding.text}")
    finally:
        logging.disable(logging.NOTSET)
    print(f"{faults} {'fault' if faults == 1 else 'faults'} to fix." if faults else "No faults.")
    raise typer.Exit(int(faults > 0))


def _findings(source: str | None, settings_file: Path | None) -> Iterator[Finding]:
    from barefaced_bridge import Settings, SettingsError, load_settings, settings_path
    from barefaced_bridge.doctor.devices import check_cameras, check_ports, check_virtual_camera
    from barefaced_bridge.doctor.engine import check_files, check_models_and_speed
    from barefaced_bridge.doctor.finding import Finding

    path = settings_file or settings_path()
    try:
        settings = load_settings(settings_file)
        yield Finding("Settings", "ok", f"{path}" if path.exists() else f"The defaults, until {path} is written.")
    except SettingsError as error:
        settings = Settings()
        yield Finding("Settings", "fault", f"{error} The other checks use the defaults.")
    settings = overridden(settings, input={"source": source})
    yield from check_cameras(settings)
    yield check_virtual_camera(settings)
    yield from check_ports(settings)
    yield from check_files(settings)
    yield from check_models_and_speed(settings)
