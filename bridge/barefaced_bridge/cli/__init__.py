"""The `barefaced` command: one module for each subcommand, which imports what it needs only when it runs."""

import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from barefaced import BarefacedError
from barefaced_bridge.cli.calibrate import calibrate
from barefaced_bridge.cli.cameras import cameras
from barefaced_bridge.cli.console import ConsoleLog, console_log, terminal_is_stuck
from barefaced_bridge.cli.demo import demo
from barefaced_bridge.cli.doctor import doctor
from barefaced_bridge.cli.enrol import enrol
from barefaced_bridge.cli.evaluate import evaluate
from barefaced_bridge.cli.eyes import eyes
from barefaced_bridge.cli.models import models
from barefaced_bridge.cli.run import run
from barefaced_bridge.cli.run_flags import RunCommand
from barefaced_bridge.cli.studio import studio
from barefaced_bridge.cli.train import train
from barefaced_bridge.cli.unreal import unreal

log = logging.getLogger(__name__)

# Plain help: loading rich for it would take longer than all the rest.
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(studio)
app.command()(demo)
app.command()(enrol)
app.command("enroll", hidden=True)(enrol)
app.command(cls=RunCommand)(run)
app.command()(eyes)
app.command()(doctor)
app.command()(cameras)
app.command()(models)
app.command()(train)
app.command()(evaluate)
app.add_typer(calibrate, name="calibrate")
app.add_typer(unreal, name="unreal")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("barefaced", version("barefaced"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_show_version)] = False,
) -> None:
    """Gives people in VR headsets their face back, as video and as expression curves."""


def main(arguments: list[str] | None = None) -> None:
    # A service manager's request to stop, a closed terminal and Windows' Ctrl-Break finish the files as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows has a code page, which lacks most scripts.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = 1
    try:
        with console_log() as console:
            status = _run(arguments, console)
    finally:
        if terminal_is_stuck():  # Every file is closed by now.
            os._exit(status)
    sys.exit(status)


def _run(arguments: list[str] | None, console: ConsoleLog) -> int:
    try:
        app(arguments, prog_name="barefaced")
    except SystemExit as end:
        return int(end.code or 0)
    except BarefacedError as error:
        if str(error) not in console.recent:
            log.error("%s", error)
        return 1
    return 0
