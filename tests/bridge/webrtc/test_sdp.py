"""Offers that were damaged on their way."""

import random
from contextlib import suppress

from barefaced_bridge import MediaSettings
from barefaced_bridge.webrtc.feed import Feed
from barefaced_bridge.webrtc.peer import Peer
from barefaced_bridge.webrtc.sdp import NegotiationError


def damaged(lines: list[str], chance: random.Random) -> str:
    lines = list(lines)
    for _ in range(chance.randint(1, 3)):
        line = lines[at := chance.randrange(len(lines))]
        words = line.split(" ")
        words[chance.randrange(len(words))] = chance.choice(["", "0", "-1", "99999999999", "x"])
        changes = [], [line, line], [line[: chance.randint(0, len(line))]], [" ".join(words)], [chance.choice(lines)]
        lines[at : at + 1] = chance.choice(changes)
    return "".join(f"{line}\r\n" for line in lines)


async def test_a_damaged_offer_is_answered_or_refused(viewer):
    offer, chance, answers = await viewer(curves=True).offer(), random.Random(0), []
    lines = [line for line in offer.splitlines() if "candidate" not in line]  # So that nobody is called.
    for _ in range(500):
        peer = Peer(Feed(), MediaSettings(), local=True)
        try:
            with suppress(NegotiationError):
                answers.append(await peer.answer(damaged(lines, chance), two_way=False))
        finally:
            await peer.close()
    assert 50 < len(answers) < 450
