"""`barefaced studio`"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from barefaced_bridge.assembly.inputs import source_from
from barefaced_bridge.cli.options import SettingsOption, SourceArgument, overridden

if TYPE_CHECKING:
    from barefaced_bridge.studio.app import Studio


def studio(
    source: SourceArgument = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="The page's port; 0 takes any. [default: 8420]")] = None,
    token: Annotated[
        str | None, typer.Option(metavar="T", help="The token that gives control. [default: a new one]")
    ] = None,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page.")] = True,
    profile: Annotated[Path | None, typer.Option(metavar="FILE", help="A profile from `barefaced enrol`.")] = None,
    recordings: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For recordings and takes. [default: Barefaced, in Videos]")
    ] = None,
    settings_file: SettingsOption = None,
) -> None:
    """Set up, enrol and go live, in a web page. A file as SOURCE plays in a loop."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import asyncio

    import platformdirs

    import barefaced
    from barefaced_bridge import settings_path
    from barefaced_bridge.studio.app import Studio
    from barefaced_bridge.studio.desk import saved_in

    path = settings_file or settings_path()
    settings = overridden(
        saved_in(path),
        input={"source": source},
        profile=profile and os.path.abspath(profile),  # noqa: PTH100
        webrtc={"port": port},
    )
    # What was typed is refused here. What was saved may have gone since, and the page is where to mend that.
    if source is not None:
        source_from(settings)
    if profile is not None:
        barefaced.Profile.load(profile)
    folder = (recordings or platformdirs.user_videos_path() / "Barefaced").absolute()
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(Studio(settings, path, folder, token=token), browser))


async def _serve(studio: Studio, browser: bool) -> None:
    import asyncio
    import gc
    import threading
    import webbrowser

    async with studio:
        print(f"The studio is at {studio.link}\nPress Ctrl-C to stop.", flush=True)
        if browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(studio.link,), daemon=True).start()
        await studio.opened()
        gc.freeze()  # A full collection over all that was imported would pause every thread for several frames.
        await asyncio.Event().wait()
