"""Commands over OSC, for a wearer who cannot reach the keyboard. docs/osc.md lists the addresses."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self, TypeAlias

from pythonosc.parsing import osc_types

from barefaced import BarefacedError
from barefaced_bridge.network.osc_wire import check_prefix, unbundled
from barefaced_bridge.network.ports import Target
from barefaced_bridge.network.receiving import receiving

log = logging.getLogger(__name__)

Action: TypeAlias = Callable[[], object]

_COMMANDS = ("neutral", "recentre", "head/zero", "pause", "resume", "take/start", "take/stop")
_READERS: dict[str, Callable[[bytes, int], tuple[object, int]]] = {
    "i": osc_types.get_int,
    "h": osc_types.get_int64,
    "f": osc_types.get_float,
    "d": osc_types.get_double,
    "s": osc_types.get_string,
    "S": osc_types.get_string,
}


class CommandError(BarefacedError):
    """The port for commands cannot be opened."""


class OscCommands:
    """Listens inside `with`, on loopback unless `address` names another interface.

    Callbacks run one at a time on the listener's own thread. One that raises is logged, and the listener goes on.
    `start_take` gets the slate, or None. `malformed` counts dropped packets, and `ignored` other programs' messages.
    """

    def __init__(
        self,
        address: str | int = "",
        *,
        prefix: str = "/barefaced",
        set_neutral: Action | None = None,
        recentre_gaze: Action | None = None,
        zero_head: Action | None = None,
        pause: Action | None = None,
        resume: Action | None = None,
        start_take: Callable[[str | None], object] | None = None,
        stop_take: Action | None = None,
    ) -> None:
        self.target = Target.parse("OSC commands", address)
        self.obeyed = self.ignored = self.malformed = 0
        actions = set_neutral, recentre_gaze, zero_head, pause, resume, start_take, stop_take
        self._actions: dict[str, Callable[..., object] | None] = dict(zip(_COMMANDS, actions, strict=True))
        # An avatar's menu can send only its parameters, and stage recorders speak the Live Link Face app's words.
        self._commands = {"/recordstart": "take/start", "/recordstop": "take/stop"}
        for word, command in {**{command: command for command in _COMMANDS}, "recenter": "recentre"}.items():
            path = f"{check_prefix(prefix)}/{word}".lower()
            self._commands[path] = self._commands["/avatar/parameters/" + path[1:].replace("/", "_")] = command
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._resources.enter_context(receiving(self.target, self.handle))
        except OSError as error:
            raise CommandError(
                f"Cannot listen for OSC commands on {self.target.address} ({error.strerror}). Choose a free port, "
                "on an address of this machine."
            ) from error
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def handle(self, packet: bytes) -> None:
        """Obeys one datagram, or none of it if any part is malformed."""
        try:
            messages = unbundled(packet)
            commands = [self._commands.get(osc_types.get_string(each, 0)[0].lower()) for each in messages]
            calls = [
                (command, _first_argument(each)) for command, each in zip(commands, messages, strict=True) if command
            ]
        except (ValueError, osc_types.ParseError):
            if not self.malformed:
                log.warning("What came to %s is not OSC, and was dropped. Check its sender.", self.target.address)
            self.malformed += 1
            return
        self.ignored += len(messages) - len(calls)
        for command, argument in calls:
            self._obey(command, argument)

    def _obey(self, command: str, argument: object) -> None:
        if argument == 0:  # A button's release, or a switch turned off.
            if command != "pause":
                return
            command = "resume"
        if not (action := self._actions[command]):
            log.warning("The OSC command %s does nothing in this run.", command)
            return
        slate = argument if isinstance(argument, str) else None
        try:
            action(*([slate] if command == "take/start" else []))
        except Exception as error:
            log.warning("The OSC command %s failed: %s", command, error, exc_info=not isinstance(error, BarefacedError))
        else:
            self.obeyed += 1


def _first_argument(message: bytes) -> object:
    """True if there is none. `OscMessage` would report a bang to the root logger, and so give that a handler."""
    _, start = osc_types.get_string(message, 0)
    tags, start = osc_types.get_string(message, start) if start < len(message) else (",", start)
    if not tags.startswith(","):
        raise ValueError("the types are missing")
    return read(message, start)[0] if (read := _READERS.get(tags[1:2])) else tags[1:2] != "F"
