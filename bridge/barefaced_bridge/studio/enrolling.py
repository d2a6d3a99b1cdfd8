"""One guided enrolment, from the first prompt to a draft that its owner can judge before it is kept."""

import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import barefaced
from barefaced import Enrolment, EnrolmentProgress, Guidance, Profile
from barefaced_bridge.studio.errors import explained
from barefaced_bridge.studio.viewfinder import Viewfinder
from barefaced_bridge.webrtc.feed import Feed, Picture


@dataclass(frozen=True)
class Rehearsal:
    """The live camera with a headset drawn on, and with that headset removed by the draft."""

    worn: Feed = field(default_factory=Feed)
    restored: Feed = field(default_factory=Feed)


class Enrolling:
    """Runs on a thread of its own from the moment that it is made, and writes nothing to disk."""

    def __init__(
        self, viewfinder: Viewfinder, rehearsal: Rehearsal, seconds: float, key: str | None, earlier: Path | None
    ) -> None:
        self.key = key
        """Of the profile that is being extended."""
        self.draft: Enrolment | None = None
        self.state: dict[str, Any] = {"phase": "starting"}
        self._viewfinder, self._rehearsal, self._stopping = viewfinder, rehearsal, threading.Event()
        self._thread = threading.Thread(target=self._run, args=(seconds, earlier), name="enrolment", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Blocks until the thread has let go of the face."""
        self._stopping.set()
        self._thread.join()

    def _run(self, seconds: float, earlier: Path | None) -> None:
        try:
            models, extend = barefaced.load_models(), Profile.load(earlier) if earlier else None
            frames, guide = self._viewfinder.frames(self._stopping), barefaced.EnrolmentGuide(seconds)
            draft = barefaced.enrol(frames, progress=self._report, models=models, guide=guide, extend=extend)
            self._rehearse(draft, models)
        except CancelledError:
            pass
        except Exception as error:
            self.state = {"phase": "failed", "message": explained(error)}

    def _report(self, progress: EnrolmentProgress) -> None:
        if self._stopping.is_set():
            raise CancelledError
        if (guidance := progress.guidance) and guidance.fraction < 1:
            self.state = {"phase": "recording", **_described(guidance)}
        else:
            self.state = {"phase": "building", "fraction": 0 if guidance else progress.fraction}

    def _rehearse(self, draft: Enrolment, models: barefaced.Models) -> None:
        headset, restorer = barefaced.SimulatedHeadset(models=models), barefaced.Restorer(draft.profile)
        tracker, feeds = barefaced.FaceTracker(draft.profile, models=models, owner_only=False), self._rehearsal
        self.draft, self.state = draft, {"phase": "preview", "advice": draft.advice, "views": len(draft.profile.views)}
        for frame in self._viewfinder.frames(self._stopping):
            if feeds.worn.pictures.readers or feeds.restored.pictures.readers:
                worn = replace(frame, image=headset.draw(frame.image))
                restored = restorer.restore(worn, tracker.track(worn))
                feeds.worn.pictures.put(Picture(frame.arrived_s, worn.image))
                feeds.restored.pictures.put(Picture(frame.arrived_s, restored))


def _described(guidance: Guidance) -> dict[str, Any]:
    steps = [
        {"name": prompt.name, "done": guidance.missing.isdisjoint(prompt.goals) if prompt.goals else at < guidance.step}
        for at, prompt in enumerate(barefaced.PROMPTS)
    ]
    shown = {name: getattr(guidance, name) for name in ("step", "fraction", "coverage", "pointing", "hindrances")}
    return {**shown, "steps": steps, "prompt": guidance.prompt.text}
