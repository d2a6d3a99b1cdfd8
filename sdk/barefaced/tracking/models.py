"""MediaPipe's face networks: found or fetched once, checked against their published hashes, and cached."""

import hashlib
import io
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import platformdirs

from barefaced.errors import ModelError

log = logging.getLogger(__name__)

Generation = Literal["bundle", "legacy"]

GOOGLE_URL = "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1"
_TIMEOUT_S = 10
_LARGEST_BYTES = 64 << 20


@dataclass(frozen=True)
class Models:
    """The networks, as TensorFlow Lite files."""

    generation: Generation
    detector: bytes = field(repr=False)
    mesh: bytes = field(repr=False)
    iris: bytes | None = field(default=None, repr=False)
    """Only in the older generation, whose mesh has no iris points."""
    blendshapes: bytes | None = field(default=None, repr=False)
    """Only in the bundle."""


@dataclass(frozen=True)
class Archive:
    """A published zip file that holds one generation of the networks."""

    generation: Generation
    name: str
    sha256: str
    members: Mapping[str, str]

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def read(self, folder: Path) -> Models | None:
        """None unless the folder holds this very file."""
        path = folder / self.name
        if not path.is_file() or not self.matches(data := path.read_bytes()):
            return None
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return Models(self.generation, **{role: archive.read(name) for role, name in self.members.items()})


BUNDLE = Archive(
    "bundle",
    "face_landmarker.task",
    "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff",
    {
        "detector": "face_detector.tflite",
        "mesh": "face_landmarks_detector.tflite",
        "blendshapes": "face_blendshapes.tflite",
    },
)
WHEEL = Archive(
    "legacy",
    "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl",
    "956eb1ebc275c629e61b085b2cab89c3a5b9e93bad1bb107348d98dafb5a4bb5",
    {
        "detector": "mediapipe/modules/face_detection/face_detection_short_range.tflite",
        "mesh": "mediapipe/modules/face_landmark/face_landmark.tflite",
        "iris": "mediapipe/modules/iris_landmark/iris_landmark.tflite",
    },
)


def cache_folder() -> Path:
    """Where downloads are kept: `BAREFACED_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("BAREFACED_CACHE") or platformdirs.user_cache_dir("barefaced", appauthor=False))


def load_models(*, upgrade: bool = False) -> Models:
    """The best networks at hand. The network is used only if none is cached. Raises `ModelError`.

    With `upgrade`, the older networks will not do: the bundle is fetched if they are all that the cache holds.
    """
    wanted = (BUNDLE,) if upgrade else (BUNDLE, WHEEL)
    given = os.environ.get("BAREFACED_MODELS")
    folder = Path(given) if given else cache_folder()
    try:
        models = _first(folder, wanted) or (None if given else _fetch(folder, wanted))
    except OSError as error:
        raise ModelError(
            f"Cannot use the model folder {folder} ({error.strerror}). Set BAREFACED_CACHE to a writable folder, "
            f"or BAREFACED_MODELS to a readable one."
        ) from error
    if models is None:
        raise ModelError(
            f"BAREFACED_MODELS is {folder}, which holds no intact {BUNDLE.name}. "
            f"Put {GOOGLE_URL}/{BUNDLE.name} there, or unset the variable to have it downloaded."
        )
    if models.generation == "bundle":
        log.info("Face networks: MediaPipe's Face Landmarker bundle.")
    else:
        fix = f"put {BUNDLE.name} in {folder}" if given else "run `barefaced models --upgrade`"
        log.warning(
            "Face networks: MediaPipe's older ones, which follow brows and mouth less well; %s for the best.", fix
        )
    return models


def _first(folder: Path, wanted: tuple[Archive, ...]) -> Models | None:
    return next((models for archive in wanted if (models := archive.read(folder))), None)


def _fetch(cache: Path, wanted: tuple[Archive, ...]) -> Models | None:
    from filelock import FileLock  # This and the HTTP client are slow to import, and only a first run needs them.

    cache.mkdir(parents=True, exist_ok=True)
    # The system frees the lock of a killed process. A second copy waits here, and then finds the first one's file.
    with FileLock(cache / "download.lock"):
        if models := _first(cache, wanted):
            return models
        for abandoned in cache.glob("partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        failures = []
        for archive in wanted:
            try:
                # On the cache's own disk, so that a finished download appears in one rename.
                with tempfile.TemporaryDirectory(prefix="partial-", dir=cache) as scratch:
                    (_download_bundle if archive is BUNDLE else _download_wheel)(Path(scratch))
                    Path(scratch, archive.name).replace(cache / archive.name)
            except ModelError as error:
                failures.append(str(error))
            else:
                return archive.read(cache)
    raise ModelError(
        f"Cannot get the face networks ({'; '.join(failures)}). Check the connection, or fetch "
        f"{GOOGLE_URL}/{BUNDLE.name} on another machine and set BAREFACED_MODELS to its folder."
    )


def _download_bundle(folder: Path) -> None:
    import http.client
    import urllib.request

    url = f"{(os.environ.get('BAREFACED_MODEL_URL') or GOOGLE_URL).rstrip('/')}/{BUNDLE.name}"
    log.info("Fetching the face networks (4 MB, once) from %s", url)
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
            data = response.read(_LARGEST_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ModelError(f"{url}: {getattr(error, 'reason', error)}") from error
    if not BUNDLE.matches(data):
        raise ModelError(f"{url}: the file does not have the published checksum")
    (folder / BUNDLE.name).write_bytes(data)


def _download_wheel(folder: Path) -> None:
    log.info("That failed. Fetching the older face networks (36 MB, once) from the package index.")
    requirements = folder / "requirements.txt"
    requirements.write_text(f"mediapipe==0.10.21 --hash=sha256:{WHEEL.sha256}\n")
    # Every system asks for the same wheel, which is only read as a zip file.
    options = "--no-deps --only-binary=:all: --python-version 3.12 --platform manylinux_2_28_x86_64 --require-hashes"
    pip = [sys.executable, "-m", "pip", "download", "--no-input", "--disable-pip-version-check", *options.split()]
    done = subprocess.run(
        [*pip, "--requirement", requirements, "--dest", folder], capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        complaints = [line for line in done.stderr.splitlines() if line.startswith("ERROR")]
        raise ModelError(f"pip: {(complaints or done.stderr.splitlines() or ['failed'])[-1].removeprefix('ERROR: ')}")
