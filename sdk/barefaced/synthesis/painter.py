"""Repaints one frame: head, eyes, light and room, put together over the headset."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.crop import carry, cut, shifting
from barefaced.face.fields import blend, blur, grow, ramp, remap
from barefaced.face.profile import Profile
from barefaced.face.reposing import Reposing, preview
from barefaced.face.state import Cover, FaceState
from barefaced.face.views import MAP_SIZE, Chooser, describe, emphasis
from barefaced.synthesis.eyes import EyePainter
from barefaced.synthesis.light import BLACK, LightMatcher
from barefaced.synthesis.room import Room, clear_of_people
from barefaced.synthesis.window import Window

P = dict(n=4, roll=0.4, mouth=0.2, brows=1.0, eyes=0.3, mem=0.1, lo=0.15, hi=0.4, s=0.8, interp=cv2.INTER_CUBIC)


class Painter:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._chooser = Chooser(
            profile.views,
            emphasis(turn=1, roll=P["roll"], mouth=P["mouth"], brows=P["brows"], eyes=P["eyes"]),
            P["n"],
            memory_s=P["mem"],
        )
        self._eyes, self._light, self._room = EyePainter(profile.views), LightMatcher(), Room(profile.room)

    def learn_room(self, image: Image, cover: Cover) -> None:
        self._room.observe(image, cut(image, cover.map_from_image, MAP_SIZE), cover, clear_of_people(cover))

    def paint(self, image: Image, state: FaceState) -> Image:
        cover, pose, landmarks = state.cover, state.pose, state.landmarks
        if cover is None or pose is None or landmarks is None:
            raise ValueError("A tracked, worn FaceState needs its cover, pose and landmarks.")
        picture, mapped = cut(image, cover.map_from_image, MAP_SIZE), carry(cover.map_from_image, landmarks)
        description = describe(pose, pose.unproject(landmarks))
        chosen, shares = self._chooser.choose(description, state.time_s)
        views = [self._profile.views[index] for index in chosen]
        reposing = Reposing(self._profile.head, pose.moved(cover.map_from_image), mapped)
        sources = [reposing.sources(view) for view in views]
        guess = blend([preview(*pair) for pair in zip(views, sources, strict=True)], shares).astype(np.float32)

        likely = blur(grow(ramp(cover.headset, P["lo"], P["hi"]), 1), P["s"])
        hidden = ramp(likely, 0.15, 0.7)
        light = self._light.match(
            picture.astype(np.float32), guess, cover, ramp(cover.headset, 0.05, 0.3), mapped, state.time_s
        )
        clear = clear_of_people(cover) * (guess[..., 3] < 40)
        backdrop = self._room.observe(image, picture, cover, clear)

        restored = image.copy()
        window = Window.around(cover.map_from_image, image.shape, (hidden > 0) | (light.lift > 1.01))
        if not window.area:
            return restored
        head = blend(
            [remap(view.image, window.enlarge(nodes), P["interp"]) for view, nodes in zip(views, sources, strict=True)],
            shares,
        )
        inward = shifting(-window.left, -window.top)
        self._eyes.paint(head, carry(inward, landmarks), pose.moved(inward), state.time_s)
        _composite(
            restored,
            self._room.plate,
            window.left,
            window.top,
            head,
            window.enlarge(hidden),
            window.enlarge(cv2.merge([light.gain, light.lift])),
            window.enlarge(cv2.merge([backdrop.wash, backdrop.known])),
        )
        return restored


@compiled
def _composite(
    out: Image, plate: Image, left: int, top: int, head: Image, hidden: Floats, light: Floats, room: Floats
) -> None:
    black = np.float32(BLACK)
    for y in range(head.shape[0]):
        for x in range(head.shape[1]):
            share, lift = hidden[y, x], light[y, x, 3]
            if share <= 0 and lift < 1.004:
                continue
            alpha = head[y, x, 3] * np.float32(1 / 255)
            for c in range(3):
                seen = (out[top + y, left + x, c] + black) * lift - black
                behind = plate[top + y, left + x, c] * room[y, x, 3] + room[y, x, c]
                made = behind + alpha * ((head[y, x, c] + black) * light[y, x, c] - black - behind)
                out[top + y, left + x, c] = min(max(seen + share * (made - seen) + np.float32(0.5), 0), 255)
