"""Probes exported by POST /v1/bake, and loaded again."""

import struct

import numpy as np
import pytest

from support import optics
from support.image_files import encode_exr, read_exr, save
from support.images import assert_close, core, decode_exr, encode_hdr
from support.scenes import MIRROR, ball, box, changed, color, glow, matte, own_probes, render, scene, walls
from support.service import problem

CENTRE, SIZE, CAPTURE = [0, 1.5, 0], [4, 3, 5], [0.6, 1.1, -0.8]
PROBE = {"position": CAPTURE, "min": [-2, 0, -2.5], "max": [2, 3, 2.5]}
CAMERA = {"position": [-1, 1.6, 2.2], "target": [0, 0.8, 0], "fov": 60}
COLORS = {"x-1": [1, 0, 0], "x+1": [0, 1, 0], "y-1": [0, 0, 1], "y+1": [1, 1, 0], "z-1": [1, 0, 1], "z+1": [0, 1, 1]}
MAP = "/scene/probes/room/map"


def glowing_room(**objects):
    """Each wall shines in a colour of its own."""
    room = {name: wall | {"material": glow(COLORS[name])} for name, wall in walls(None, CENTRE, SIZE, name="").items()}
    return own_probes(scene(room | objects, CAMERA, probes={"room": PROBE}), resolution=64)


def lit_room(lamp=(1, 1, 1)):
    """The probe gives the walls their bounce light and the metals all that they show."""
    objects = walls(matte([0.7, 0.6, 0.5]), CENTRE, SIZE) | {
        "block": box(matte([0.1, 0.3, 0.8]), [1.2, 0.4, 0.6], [0.8, 0.8, 0.8]),
        "chrome": ball(MIRROR, [0, 0.6, 0.4], 0.5, dynamic=True),
        "brushed": ball({**MIRROR, "roughness": 0.4}, [-1, 0.5, -0.5], 0.5, dynamic=True)}
    lights = {"lamp": {"type": "point", "position": [-0.5, 2.2, 0], "intensity": 2, "color": list(lamp)}}
    return own_probes(scene(objects, CAMERA, lights=lights, probes={"room": PROBE}), resolution=64)


def bake(daemon, request):
    reply = daemon.post("/v1/bake?probe=room", request)
    assert reply.status == 200, reply.body
    return reply.body


@pytest.fixture(scope="module")
def baked(daemon):
    return bake(daemon, glowing_room())


def walls_along(origins, directions):
    """Masks of the rays that meet each wall, away from its edges, with its colour."""
    offsets = (optics.hit_box(origins, directions, CENTRE, SIZE) - CENTRE) * 2 / SIZE
    for name, rgb in COLORS.items():
        on_wall = np.isclose(offsets[..., "xyz".index(name[0])], int(name[1:]))
        yield on_wall & (np.sort(abs(offsets))[..., 1] < 0.75), rgb


def test_export_is_an_ordinary_equirectangular_picture(baked):
    picture = decode_exr(baked)
    height, width = picture.shape[:2]
    assert width == 2 * height and width >= 4 * 64
    for texels, rgb in walls_along(np.array(CAPTURE), optics.map_directions(width, height)):
        assert_close(picture[texels], rgb + [1], tolerance=0.03)


def test_export_holds_distances_a_version_and_the_capture_point(baked):
    attributes, channels = read_exr(baked)
    assert struct.unpack("<i", attributes["gliskProbeVersion"]) == (1,)
    assert_close(struct.unpack("<3d", attributes["gliskCapturePoint"]), CAPTURE, tolerance=1e-6)
    directions = optics.map_directions(*channels["Z"].shape[::-1])
    distances = optics.length(optics.hit_box(np.array(CAPTURE), directions, CENTRE, SIZE) - CAPTURE)
    assert_close(channels["Z"], distances, rel=0.04)


def test_bake_ignores_the_camera_the_seed_exposure_and_dynamic_objects(daemon, baked):
    other = changed(glowing_room(ball=ball(glow([9, 9, 9]), CENTRE, 0.3, dynamic=True)),
                    {"/scene/camera/fov": 30, "/output/seed": 5, "/shading_environment/exposure": 2})
    assert bake(daemon, other) == baked


def test_export_serves_as_a_global_map(daemon, baked):
    camera = {"position": [0, 0, 0], "target": [1, 0, 0], "fov": 20}
    request = scene({}, camera, sky={"map": save(daemon, "room.exr", baked)})
    assert_close(color(daemon, request), COLORS["x+1"], tolerance=0.03)


def assert_within_a_percent(seen, expected):
    assert abs(seen - expected).mean() < 0.01 * expected.mean()


@pytest.mark.parametrize("edits", [{}, {"/scene/probes/room/intensity": 0.5, "/scene/probes/room/rotation": [0, 20, 0]},
                                   {"/shading_environment/ssr": {}}], ids=["plain", "dimmed and turned", "with ssr"])
def test_loaded_probe_gives_the_same_picture(daemon, edits):
    request = changed(lit_room(), edits)
    loaded = changed(request, {MAP: save(daemon, "lit.exr", bake(daemon, request))})
    assert_within_a_percent(color(daemon, loaded), color(daemon, request))


def test_switching_between_baked_sets(daemon):
    """The lamp stays white, so the chrome ball has the colour of the set in use."""
    pictures = []
    for name, lamp in (("red", [1, 0, 0]), ("blue", [0, 0, 1]), ("red", [1, 0, 0])):
        request = changed(lit_room(), {MAP: save(daemon, f"sets/{name}.exr", bake(daemon, lit_room(lamp)))})
        result = render(daemon, request, "color", "object_id")
        chrome = np.median(result["color"][core(result.mask("chrome"))], 0)
        assert_close(optics.unit(chrome), lamp, tolerance=0.02)
        pictures.append(result.files["color"])
    assert pictures[0] == pictures[2]


def mirror_ball(daemon, request):
    """The colours of a mirror ball in the room, and the points and directions of its reflections."""
    centre, radius = np.array([-0.5, 1.2, 1]), 0.5
    request = changed(request, {"/scene/objects/ball": ball("mirror", centre.tolist(), radius, dynamic=True),
                                "/scene/materials/mirror": MIRROR, "/output/width": 96, "/output/height": 96})
    origins, rays = optics.camera_rays(request)
    points = optics.hit_ball(origins, rays, centre, radius)
    inside = core(optics.hits(points), 4)
    return color(daemon, request)[inside], points[inside], optics.reflect(rays, (points - centre) / radius)[inside]


def test_loaded_probe_keeps_its_parallax_without_the_room(daemon, baked):
    """The probe's box and its position say nothing of where the walls were: only the file does."""
    probe = {"min": [-6, -6, -6], "max": [6, 6, 6], "map": save(daemon, "room.exr", baked)}
    seen, points, mirrored = mirror_ball(daemon, own_probes(scene({}, CAMERA, probes={"room": probe}), resolution=64))
    shown = [(pixels, rgb) for pixels, rgb in walls_along(points, mirrored) if pixels.any()]
    assert len(shown) == 5, "all but the wall behind the ball"
    for pixels, rgb in shown:
        assert_close(seen[pixels], rgb, tolerance=0.1)


@pytest.mark.parametrize("encode", [encode_hdr, encode_exr])
def test_plain_map_is_projected_on_the_probe_s_box(daemon, encode):
    plain = save(daemon, "plain map", encode(0.5 + 0.4 * optics.map_directions(128, 64)))
    request = own_probes(scene({}, CAMERA, probes={"room": PROBE | {"map": plain}}), resolution=64)
    seen, points, mirrored = mirror_ball(daemon, request)
    in_map = optics.unit(optics.hit_box(points, mirrored, CENTRE, SIZE) - CAPTURE)
    assert_close(seen, 0.5 + 0.4 * in_map, tolerance=0.03)


def test_unknown_probe_is_refused_by_name(daemon):
    assert "attic" in problem(daemon.post("/v1/bake?probe=attic", glowing_room()), 422)["detail"]


def test_truncated_or_newer_file_is_refused_by_name(daemon, baked):
    version = b"gliskProbeVersion\0int\0\4\0\0\0"
    for data, cause in ((baked[:-100], "cut short"), (baked.replace(version + b"\1", version + b"\77"), "version")):
        refusal = problem(daemon.post("/v1/render", changed(glowing_room(), {MAP: save(daemon, "bad.exr", data)})), 422)
        assert refusal["pointer"] == MAP and "bad.exr" in refusal["detail"] and cause in refusal["detail"]
