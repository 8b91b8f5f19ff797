"""Sequences: the `motion` image against geometry, and pooled frames against renders of many samples."""

import numpy as np
import pytest

from support import images, models, optics, scenes
from support.sweeps import sequence

CAMERA = "/scene/camera/position"
THING = "/scene/objects/thing"


def still(count):
    return [{"/output/seed": 0}] * count


def orbit(count, degrees, position=scenes.ACROSS_FLOOR["position"]):
    """Ends at `position`."""
    return [{CAMERA: (optics.rotation([0, degrees * (i + 1 - count), 0]) @ position).tolist()} for i in range(count)]


def converged(daemon, request):
    return scenes.color(daemon, scenes.changed(request, {"/output/samples": 64}))


def error(picture, truth):
    return np.sqrt(np.mean((picture - truth) ** 2))


def assert_no_trail(picture, daemon, request, tolerance):
    """Outlines may be up to a pixel off, as in any frame of one sample, but no value may be foreign to its place."""
    height, width = picture.shape[:2]
    fine = scenes.color(daemon, scenes.changed(request, {"/output/width": 3 * width, "/output/height": 3 * height}))
    padded = np.pad(fine, [(4, 4), (4, 4), (0, 0)], "edge")
    near = np.lib.stride_tricks.sliding_window_view(padded, (11, 11), (0, 1))[::3, ::3]
    images.assert_close(picture, np.clip(picture, near.min((3, 4)), near.max((3, 4))), tolerance=tolerance)


def pixels_of(request, points):
    """Where a perspective camera shows the points."""
    camera, width, height = request["scene"]["camera"], request["output"]["width"], request["output"]["height"]
    forward = optics.unit(np.subtract(camera["target"], camera["position"]))
    right = optics.unit(np.cross(forward, optics.UP))
    offsets = points - camera["position"]
    scale = height / 2 / np.tan(np.radians(camera["fov"]) / 2) / (offsets @ forward)
    return np.stack([width / 2 + offsets @ right * scale, height / 2 - offsets @ np.cross(right, forward) * scale], -1)


def assert_motion(frame, before, now, formerly):
    """`formerly` takes the points that the frame shows to where they were."""
    shown = frame["object_id"][..., 0] > 0
    points = frame["position"][shown].astype(float)
    expected = pixels_of(now, points) - pixels_of(before, formerly(points))
    assert abs(expected).max() > 1
    images.assert_close(frame["motion"][shown][:, :2], expected, tolerance=0.01)
    assert (~shown).any() and not frame["motion"][~shown].any()


def cube(**fields):
    return scenes.direct_only(scenes.scene({"thing": scenes.box(scenes.MATTE, [0, 0, 0], [1.5] * 3, **fields)},
                                           scenes.FRONT))


def two_frames(daemon, request, edits, format="exr"):
    return sequence(daemon, request, [*still(1), edits], "motion", "position", "object_id", format=format)


def test_motion_of_a_sliding_camera(daemon):
    request, edits = cube(), {CAMERA: [0.3, 0.2, 4], "/scene/camera/target": [0.3, 0.2, 0]}
    first, second = two_frames(daemon, request, edits)
    assert not first["motion"].any()
    assert_motion(second, request, scenes.changed(request, edits), lambda points: points)
    assert second["motion"][24, 32, 0] < 0 < second["motion"][24, 32, 1]


@pytest.mark.parametrize("dynamic", [False, True])
def test_motion_of_an_object_that_moves_and_turns(daemon, dynamic):
    request, step, turn = cube(dynamic=dynamic), [0.4, -0.1, 0.2], [0, 20, 10]
    second = two_frames(daemon, request, {f"{THING}/position": step, f"{THING}/rotation": turn})[1]
    assert_motion(second, request, request, lambda points: (points - step) @ optics.rotation(turn))


def test_motion_of_a_morphing_mesh(daemon):
    model = models.Model()
    mesh = model.square(targets=[{"POSITION": model.accessor(np.multiply(models.CORNERS, [1, 0, 0]))}])
    node = model.add("nodes", mesh=mesh)
    model.add("scenes", nodes=[node])
    model.animation(node, "weights", [0, 1], [0, 1])
    (daemon.library / "stretching.glb").write_bytes(model.glb())
    request = scenes.direct_only(scenes.scene({"thing": {"shape": "model", "asset": "stretching.glb"}}, scenes.FRONT))
    second = two_frames(daemon, request, {"/scene/time": 0.5})[1]
    assert_motion(second, request, request, lambda points: points / [1.5, 1, 1])


def test_objects_are_matched_by_name_when_their_ids_shift(daemon):
    request = cube()
    request["scene"]["objects"]["early"] = {"shape": "box", "position": [1.5, 0, 0], "size": [0.3] * 3}
    frames = sequence(daemon, request, [{"/scene/objects/early/visible": False}, *still(1)], "motion")
    images.assert_close(frames[1]["motion"], 0, tolerance=1e-3)


def test_png_motion_spans_its_range(daemon):
    edits = {f"{THING}/position": [0.4, -0.1, 0]}
    exact, coded = (two_frames(daemon, cube(), edits, format)[1] for format in ("exr", "png16"))
    low, high = coded.stats["ranges"]["motion"]
    shown = exact["object_id"][..., 0] > 0
    assert high == -low == np.ceil(abs(exact["motion"]).max())
    decoded = low + coded["motion"][shown][:, :2] / 65535 * (high - low)
    images.assert_close(decoded, exact["motion"][shown][:, :2], tolerance=1e-3)
    assert not coded["motion"][~shown].any()


def test_a_single_request_has_no_motion(daemon):
    assert not scenes.render(daemon, cube(), "motion")["motion"].any()


def panel_over(floor, **fields):
    objects = {"floor": scenes.floor(floor), "thing": scenes.panel(scenes.glow([1, 1, 1]), **fields)}
    return scenes.scene(objects, scenes.ACROSS_FLOOR)


def glossy():
    return scenes.ssr_only(panel_over({**scenes.MIRROR, "roughness": 0.3}))


def bounced():
    return scenes.ssr_only(panel_over(scenes.MATTE), diffuse=True)


@pytest.mark.parametrize("make", [glossy, bounced])
@pytest.mark.parametrize("frames, gain", [(still(24), 1.6), (orbit(16, 0.5), 1.4)], ids=["still", "orbit"])
def test_error_falls(daemon, make, frames, gain):
    request = make()
    floor = images.core(scenes.render(daemon, request, "object_id").mask("floor"), 2)
    truth, alone = converged(daemon, request)[floor], scenes.color(daemon, request)[floor]
    pooled = sequence(daemon, request, frames)[-1]["color"][floor]
    assert error(pooled, truth) < error(alone, truth) / gain
    assert pooled.mean() == pytest.approx(truth.mean(), rel=0.08)


def test_edges_and_alpha_converge_to_the_covered_area(daemon):
    request = scenes.direct_only(scenes.scene({"thing": scenes.ball(scenes.glow([1, 1, 1]))}, scenes.FRONT,
                                              background="transparent"))
    area = scenes.pixel_means(request, lambda *rays: optics.hits(optics.hit_ball(*rays, [0, 0, 0], 1)), steps=12)
    last = sequence(daemon, request, still(32))[-1].channels("color")
    images.assert_close(last, area[..., None], tolerance=0.15)


def test_a_mirror_image_stays_sharp_under_an_orbit(daemon):
    request = scenes.ssr_only(panel_over(scenes.MIRROR))
    last = sequence(daemon, request, orbit(12, 2))[-1]["color"]
    assert_no_trail(last, daemon, request, 0.05)
    truth = converged(daemon, request)
    assert error(last, truth) < error(scenes.color(daemon, request), truth)


@pytest.mark.parametrize("step", [0.04, 0.3])
def test_nothing_trails_a_moving_object_or_its_reflection(daemon, step):
    request = scenes.ssr_only(panel_over(scenes.MIRROR, dynamic=True))
    frames = [{f"{THING}/position": [0.4 + step * (i - 7), 0.8, 0]} for i in range(8)]
    assert_no_trail(sequence(daemon, request, frames)[-1]["color"], daemon, request, 0.03)


def sunlit():
    objects = {"floor": scenes.floor(scenes.matte(1)), "thing": scenes.box(scenes.matte(1), [0, 1, 0], [1, 0.2, 1])}
    lights = {"sun": {"type": "directional", "direction": [0.3, -1, 0.5], "intensity": 2}}
    return scenes.direct_only(scenes.scene(objects, scenes.ACROSS_FLOOR, lights=lights, sky=0.2))


def test_nothing_trails_a_moving_shadow(daemon):
    frames = [{f"{THING}/position": [0.15 * (i - 7), 1, 0]} for i in range(8)]
    assert_no_trail(sequence(daemon, sunlit(), frames)[-1]["color"], daemon, sunlit(), 0.05)


@pytest.mark.parametrize("edits", [{"/scene/lights/sun/intensity": 0},
                                   {"/scene/materials/floor/base_color": [1, 0.7, 0.7]}], ids=["light", "material"])
def test_a_change_shows_at_once(daemon, edits):
    last = sequence(daemon, sunlit(), [*still(8), edits])[-1]["color"]
    assert_no_trail(last, daemon, scenes.changed(sunlit(), edits), 0.02)


def test_a_path_traced_sequence_adds_only_motion(daemon):
    request = scenes.changed(cube(), {"/output/renderer": "reference", "/shading_environment/global/color": [1, 1, 1]})
    edits = {f"{THING}/position": [0.4, 0, 0]}
    second = sequence(daemon, request, [*still(1), edits], "color", "motion", "position", "object_id")[1]
    assert_motion(second, request, request, lambda points: points - [0.4, 0, 0])
    images.assert_close(second["color"], scenes.color(daemon, scenes.changed(request, edits)))
