"""The profile's file: a zip of plain arrays and JPEG pictures. docs/formats.md describes it."""

import io
import json
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from barefaced.errors import ProfileError
from barefaced.face.arrays import Floats, Image
from barefaced.face.head import head_prior
from barefaced.face.mesh import LANDMARKS
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.storage import write_whole
from barefaced.face.views import View

FORMAT, VERSION = "barefaced-profile", 2
_MOST_BYTES, _MOST_VIEWS, _LARGEST_VIEW, _LARGEST_ROOM = 256 << 20, 256, 1024, 8192
_STRANGEST_MM = 90
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, OSError, RuntimeError)


def write_profile(profile: Profile, path: Path) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in _members(profile).items():
            archive.writestr(zipfile.ZipInfo(name), member)
    try:
        write_whole(path, content.getvalue())
    except OSError as error:
        raise ProfileError(
            f"Cannot save {path} ({error.strerror}): choose a folder with room that you can write to."
        ) from error


def read_profile(path: Path) -> Profile:
    try:
        file = path.open("rb")
    except OSError as error:
        raise ProfileError(
            f"Cannot open {path} ({error.strerror}): check the name, or make one with `barefaced enrol`."
        ) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            header = json.loads(archive.read("profile.json"))
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if header["version"] > VERSION:
                raise ProfileError(
                    f"{path} was made by a newer Barefaced (format {header['version']:d}): upgrade, or enrol again."
                )
            return _profile(archive, header["views"])
    except (*_DAMAGE, PIL.Image.DecompressionBombError) as error:
        raise ProfileError(
            f"{path} is damaged or is not a profile: restore a copy, or run `barefaced enrol` again."
        ) from error


def _misshapen(view: Image, height: int) -> bool:
    return len(view) != height or not 8 <= height <= 8 * view.shape[1]


def _members(profile: Profile) -> dict[str, bytes]:
    header = {"format": FORMAT, "version": VERSION, "views": len(profile.views)}
    members = {"profile.json": json.dumps(header).encode()}
    for name, values in {
        "head": profile.head,
        "neutral": profile.neutral,
        "cameras": np.array([view.pose.matrix[:2] for view in profile.views]),
        "landmarks": np.array([view.landmarks for view in profile.views]),
    }.items():
        members[f"{name}.f32"] = values.astype("<f4").tobytes()
    options = [cv2.IMWRITE_JPEG_QUALITY, 96, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    for name, image in {
        "room": profile.room,
        **{f"view{i}": view.image for i, view in enumerate(profile.views)},
    }.items():
        members[f"{name}.jpg"] = cv2.imencode(".jpg", image[..., :3], options)[1].tobytes()
        members[f"{name}.png"] = cv2.imencode(".png", image[..., 3])[1].tobytes()
    return members


def _profile(archive: zipfile.ZipFile, count: int) -> Profile:
    def numbers(name: str, *shape: int) -> Floats:
        values = np.frombuffer(archive.read(f"{name}.f32"), "<f4").reshape(shape)
        if not (abs(values) < 1e5).all():
            raise ValueError(f"{name} is out of range")
        return values.astype(float)

    def blank(name: str, largest: int) -> Image:
        with archive.open(f"{name}.png") as member, PIL.Image.open(member, formats=["PNG"]) as image:
            if max(image.size) > largest:
                raise ValueError(f"{name} is too large")
            return np.empty((image.height, image.width, 4), np.uint8)

    def fill(name: str, both: Image) -> Image:
        layers = []
        for suffix, kind, mode in (("jpg", "JPEG", "RGB"), ("png", "PNG", "L")):
            with PIL.Image.open(io.BytesIO(archive.read(f"{name}.{suffix}")), formats=[kind]) as image:
                if image.size != both.shape[1::-1] or image.mode != mode:
                    raise ValueError(f"{name} is not as it was written")
                layers.append(np.asarray(image))
        cv2.cvtColor(layers[0], cv2.COLOR_RGB2BGRA, both)
        both[..., 3] = layers[1]
        return both

    if not 0 < count <= _MOST_VIEWS:
        raise ValueError("the number of views is out of range")
    cameras, landmarks = numbers("cameras", count, 2, 4), numbers("landmarks", count, LANDMARKS, 3)
    names = [f"view{index}" for index in range(count)]
    # Their room is taken first: scattered among the decoders' scraps, they would need a third more.
    blanks = [blank(name, _LARGEST_VIEW) for name in names]
    with ThreadPoolExecutor(2) as decoders:
        images = list(decoders.map(fill, names, blanks))
    views = [View(*parts) for parts in zip(images, map(Pose.from_matrix, cameras), landmarks, strict=True)]
    if any(_misshapen(view.image, len(images[0])) or view.pose.px_per_mm < 0.1 for view in views):
        raise ValueError("a view is not as it was written")
    prior = head_prior()
    head, neutral = numbers("head", *prior.mean.shape), numbers("neutral", LANDMARKS, 3)
    strays = [head - prior.mean, *(shape - prior.reading for shape in (neutral, *(view.shape for view in views)))]
    if max(abs(stray).max() for stray in strays) > _STRANGEST_MM:
        raise ValueError("a shape is not a face's")
    return Profile(head, neutral, tuple(views), fill("room", blank("room", _LARGEST_ROOM)))
