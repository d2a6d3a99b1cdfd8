"""Driving a runtime from a terminal, until it ends or Ctrl-C is pressed."""

from __future__ import annotations

import asyncio
import gc
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from barefaced import Capture, Runtime, SinkError, Stats
from barefaced_bridge.cli.console import Show, progress_bar
from barefaced_bridge.trackers.listener import Listener

if TYPE_CHECKING:
    from barefaced_bridge.assembly.outputs import Outputs

log = logging.getLogger(__name__)

INTERRUPTED = 130


def run_to_end(runtime: Runtime, source: Capture, outputs: Outputs) -> None:
    try:
        with progress_bar() as show:
            asyncio.run(_watch(runtime, source, outputs, show))
    except KeyboardInterrupt:
        if not source.live:  # For a camera this is the ordinary end, but a file is left unfinished.
            raise typer.Exit(INTERRUPTED) from None
    finally:
        if (stats := runtime.stats).frames:
            for path in outputs.files.stats:
                _write_stats(path, stats)
    log.info(
        "%d frames, %d dropped, %.1f ms of work for each (%.1f ms with decoding and outputs), %.1f dropouts a minute.",
        *(stats.frames, stats.dropped, stats.compute_ms.mean, stats.process_ms_per_frame, stats.dropouts_per_minute),
    )
    for tracker in runtime.outside:
        if isinstance(tracker, Listener):
            log.info("%s: %d packets, of which %d were malformed.", tracker, tracker.received, tracker.malformed)


async def _watch(runtime: Runtime, source: Capture, outputs: Outputs, show: Show) -> None:
    async with outputs.serving(runtime.controls), runtime:
        gc.freeze()  # A full collection over all that was imported would pause every thread for several frames.
        if source.live:
            log.info("Running. Press Ctrl-C to stop.")
        progress = asyncio.create_task(_show_progress(runtime, source.frame_count, show))
        try:
            await runtime.wait()
        finally:
            progress.cancel()


async def _show_progress(runtime: Runtime, frame_count: int | None, show: Show) -> None:
    while True:
        frames = runtime.stats.frames
        show("Running", frames, frames / frame_count if frame_count else None)
        await asyncio.sleep(0.5)


def _write_stats(path: Path, stats: Stats) -> None:
    try:
        path.write_text(json.dumps(stats.as_dict(), indent=2) + "\n", "utf-8")
    except OSError as error:
        raise SinkError(f"Cannot write {path} ({error.strerror}). Check that the disk has room.") from error
