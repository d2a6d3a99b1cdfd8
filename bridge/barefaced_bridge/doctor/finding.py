"""What a check finds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Literal["ok", "note", "fault"]
    """A note limits what can be done. A fault stops what the settings ask for."""
    text: str
