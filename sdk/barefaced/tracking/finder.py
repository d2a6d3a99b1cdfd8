"""Looks for a wearer anywhere in the picture."""

from collections.abc import Iterable

from barefaced.face.arrays import Image
from barefaced.face.pose import Pose
from barefaced.tracking.wearer import Look, WearerNetwork

NEAR_SIDES, FAR_SIDES = (160, 96, 256), (56, 416, 672)
"""Sizes, in pixels, to which the picture's shorter side is brought. The network finds heads 40 to 80 pixels wide."""
_PROMISING, _SURE = 0.35, 0.6


def find_wearer(network: WearerNetwork, image: Image, sides: Iterable[int]) -> Look | None:
    for side in sides:
        sighting = network.search(image, side)
        if sighting.presence * sighting.worn > _PROMISING and (look := confirm_wearer(network, image, sighting.pose)):
            return look
    return None


def confirm_wearer(network: WearerNetwork, image: Image, near: Pose) -> Look | None:
    """Closes in on a head. A real one draws the network to itself, and a chance likeness does not."""
    for _ in range(4):
        look = network.look(image, near)
        settled, near = abs(near.step_to(look.sighting.pose)).max() < 8, look.sighting.pose
        if look.sighting.presence < _PROMISING:
            return None
        if settled:
            return look if look.sighting.presence > _SURE and look.wears_headset else None
    return None
