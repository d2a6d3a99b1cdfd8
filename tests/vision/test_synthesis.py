import cv2
import numpy as np
import pytest

from barefaced import Fallback, Frame, Profile, Restorer, VideoFile, enrol
from barefaced.capture.eye_image import EyeImage
from barefaced.face.eye import Mount, Side
from barefaced.face.features import gaze_of, lid_gaps_mm
from barefaced.face.head import pose_of
from barefaced.face.outside import OutsideReading
from barefaced.simulation.another_day import Day, move_house
from barefaced.simulation.eye_camera import SimulatedEyeCamera
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.wearer import WearerNetwork


def shape_in(image, models):
    landmarks, _ = BareTracker(models).find(image)
    return pose_of(landmarks).unproject(landmarks)


def test_the_headset_and_its_shadow_go_and_the_rest_is_untouched(take, play):
    before = [image.copy() for image in take.worn]
    _, restored = play(take.worn)
    for index in (0, 15, 29):
        assert take.error(restored[index], index) < 12 < 50 < take.error(take.worn[index], index)
        distance = cv2.distanceTransform((take.hidden[index] < 0.5).view(np.uint8), cv2.DIST_L2, 3)
        shaded = (distance > 3) & (take.bare[index].astype(int) - take.worn[index] > 25).all(2)
        assert abs((take.bare[index].astype(int) - restored[index])[shaded].mean()) < 6
        assert (restored[index] == take.worn[index])[distance > 70].all()
        assert (take.worn[index] == before[index]).all()


def test_a_bare_face_and_a_paused_restorer_pass_the_frame_through(take, play, profile):
    assert play(take.bare[:1])[1][0] is take.bare[0]
    restorer = Restorer(profile)
    restorer.paused = True
    assert play(take.worn[:1], restorer=restorer)[1][0] is take.worn[0]


def test_painting_in_place_gives_the_same_pictures(take, play, profile):
    own = [image.copy() for image in take.worn[:8]]
    _, restored = play(own, restorer=Restorer(profile, in_place=True))
    assert restored[-1] is own[-1]
    assert np.array_equal(restored, play(take.worn[:8])[1])
    strided = take.worn[0][..., ::-1].copy()[..., ::-1]
    assert np.array_equal(restored[0], play([strided], restorer=Restorer(profile, in_place=True))[1][0])


def test_the_visor_lets_the_headset_show_through(take, play, profile):
    restorer = Restorer(profile)
    restorer.visor = 0.3
    (image,) = play(take.worn[:1], restorer=restorer)[1]
    assert 0.15 < take.error(image, 0) / take.error(take.worn[0], 0) < 0.45


@pytest.mark.parametrize("fallback", list(Fallback))
def test_a_lost_face_fades_to_the_fallback(take, play, profile, fallback):
    dark = np.random.default_rng(0).integers(0, 12, take.worn[0].shape, np.uint8)
    _, shown = play(take.worn[:2] + [dark] * 9, restorer=Restorer(profile, fallback=fallback))
    distances = [cv2.absdiff(image, fallback.picture(dark)).mean() for image in shown[1:]]
    assert distances == sorted(distances, reverse=True)
    assert distances[1] > distances[-1] == 0


def test_todays_light_is_matched(take, dress, play):
    evening = Day(gain=(0.45, 0.6, 0.85), side_light=0.3)
    other = dress([evening.film(image, at)[0] for image, at in zip(take.bare[:5], take.landmarks, strict=False)])
    assert other.error(play(other.worn)[1][-1], 4) < 10


def test_the_enrolments_room_is_not_pasted_into_another(take, dress, play):
    green, network = np.full((8, 8, 3), (40, 160, 30), np.uint8), WearerNetwork()
    moved = dress([move_house(i, at, green, network) for i, at in zip(take.bare[:3], take.landmarks, strict=False)], 1)
    restored = play(moved.worn)[1][-1]
    behind = (moved.hidden[2] > 0.5) & (
        cv2.erode(cv2.inRange(moved.bare[2], green[0, 0], green[0, 0]), np.ones((9, 9))) > 0
    )
    assert behind.sum() > 100
    assert np.abs(restored[behind].astype(int) - green[0, 0]).mean() < 12


def test_the_room_is_learnt_while_the_face_is_bare(take, dress, play, profile):
    stripes = np.tile(np.array([[[40] * 3], [[220] * 3]], np.uint8).repeat(24, 0), (10, 640, 1))
    network = WearerNetwork()
    here = dress([move_house(take.bare[0], take.landmarks[0], stripes, network)], 1)
    aside = move_house(np.roll(take.bare[0], 70, 1), take.landmarks[0] + (70, 0, 0), stripes, network)
    behind = (here.hidden[0] > 0.5) & (cv2.erode(cv2.inRange(here.bare[0], stripes, stripes), np.ones((7, 7))) > 0)
    behind[:, 320:] = False  # The step aside showed only the other side.
    learnt, guessed = (cv2.absdiff(play(before + here.worn)[1][-1], stripes)[behind].mean() for before in ([aside], []))
    assert learnt < guessed / 2


def test_a_wink_and_a_glance_show_in_the_picture(take, play, models):
    def restored(lids, yaw):
        said = OutsideReading(frozenset(["eyes"]), np.zeros(52), np.array(lids), np.array([[yaw, 0.0]] * 2))
        return play([Frame(take.worn[0], 0, outside=said)])[1][0]

    left, right = (restored([1.0, 1.0], yaw) for yaw in (0.35, -0.35))
    assert (gaze_of(shape_in(left, models)) - gaze_of(shape_in(right, models)))[:, 0].min() > 0.3
    wink, open_eyes = restored([0.0, 1.0], 0), restored([1.0, 1.0], 0)
    assert lid_gaps_mm(shape_in(wink, models))[0] < 0.65 * lid_gaps_mm(shape_in(open_eyes, models))[0]


def test_an_eye_cameras_creases_come_through_but_not_its_glints(take, play):
    def frames(marked):
        for index in range(6):
            view = SimulatedEyeCamera(Side.RIGHT).draw(take.bare[index], take.landmarks[index], index=index).image
            if marked and index == 5:
                view[178:186, 60:180] //= 2
            yield Frame(take.worn[index], index / 30, eyes=(None, EyeImage(view, index / 30, Mount())))

    plain, creased = (play(list(frames(marked)))[1][-1].astype(int) for marked in (False, True))
    x, y = take.landmarks[5][468, :2].astype(int)
    assert (creased - plain)[y + 6 : y + 25, x - 10 : x + 10].min() < -15
    assert plain[y - 4 : y + 5, x - 4 : x + 5].mean() < take.bare[5][y - 4 : y + 5, x - 4 : x + 5].mean() + 25


@pytest.mark.parametrize("crop", [np.s_[150:, :], np.s_[:, 290:], np.s_[:331, :393]])
def test_a_head_at_the_edge_of_the_frame_is_painted(take, play, crop):
    states, restored = play([image[crop].copy() for image in take.worn[:3]], owner_only=False)
    hidden = take.hidden[2][crop] > 0.5
    assert states[-1].tracked
    assert np.abs(restored[-1].astype(int) - take.bare[2][crop])[hidden].mean() < 40


def test_a_real_scene_meets_its_figures(shared, play, models, tmp_path):
    scene = shared / "data/scenes/s7"
    enrol(VideoFile(scene / "enrol.mp4"), models=models).profile.save(tmp_path / "me.face")
    states, restored = play(list(VideoFile(scene / "face.mp4")), Profile.load(tmp_path / "me.face"))
    truths, masks = VideoFile(scene / "truth.mp4"), VideoFile(scene / "mask.mp4")
    errors = [cv2.absdiff(r, t.image)[m.image > 127].mean() for r, t, m in zip(restored, truths, masks, strict=True)]
    assert all(state.tracked for state in states)
    assert np.mean(errors) < 6.5
