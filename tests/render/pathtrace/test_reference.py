"""The path tracer against closed forms. Scenes share their features, since each set of them compiles a shader."""

import base64

import numpy as np
import pytest

from support import image_files, optics
from support.images import assert_close, core, grow
from support.models import Model
from support.scenes import (ACROSS_FLOOR, FRONT, MATTE, MIRROR, ball, box, changed, color, floor, floor_reflections,
                            from_above, glossy_image, glow, library_map, matte, panel, render, scene, send, untuned,
                            walls)

SUN = {"type": "directional", "direction": [1, -1, 0], "intensity": np.pi * np.sqrt(2)}


def traced(objects, camera, size=(16, 12), samples=64, **fields):
    return changed(scene(objects, camera, size=size, samples=samples, **fields), {"/output/renderer": "reference"})


def points_of(request):
    return floor_reflections(request)[0]


def matte_response(toward_light):
    """What a white matte floor sends straight up for each lux that faces the light."""
    layer = optics.ggx(optics.UP, optics.UP, toward_light, 1, 0.04)[..., 0]
    return (layer + (1 - optics.ggx_albedo(1, 1, 0.04)[0]) / np.pi) * toward_light[..., 1]


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_white_balls_vanish_in_a_uniform_sky(daemon, roughness, metallic):
    material = {"roughness": roughness, "metallic": metallic}
    seen = color(daemon, traced({"ball": ball(material)}, FRONT, samples=1024, sky=1))
    assert_close(seen, 1, tolerance=0.02)
    assert_close(seen.mean(), 1, tolerance=0.002)


@pytest.mark.parametrize("albedo", [0.5, 0.9])
def test_glowing_room_sums_the_geometric_series(daemon, albedo):
    room = walls({**matte(albedo), "emissive": [1, 1, 1]}, np.zeros(3), [9, 5, 10])
    seen = color(daemon, traced(room, FRONT, samples=128, sky=100))
    assert_close(seen.mean(), 1 / (1 - optics.matte_albedo(albedo)), rel=0.015)


def test_glowing_panel_gives_the_irradiance_of_a_rectangle(daemon):
    lamp = floor(glow([2, 2, 2]), size=2, position=[0, 1, 0])
    request = traced({"floor": floor(MATTE), "lamp": lamp}, from_above(2, 0.5), samples=256)
    expected = 2 * optics.form_factor(points_of(request), optics.UP, [[-1, 1, -1], [1, 1, -1], [1, 1, 1], [-1, 1, 1]])
    assert_close(color(daemon, request)[..., 0], expected, rel=0.04)


def test_rough_metal_shows_a_panel_as_the_brdf_says(daemon):
    objects = {"floor": floor({**MIRROR, "roughness": 0.3}), "panel": panel(glow([1, 1, 1]))}
    request = traced(objects, ACROSS_FLOOR, size=(48, 32))
    result = render(daemon, request, "color", "reflection", "object_id")
    pixels = core(result.mask("floor")) & (points_of(request)[..., 2] > 0.5)
    assert_close(result["color"][pixels][:, 0].sum(), glossy_image(request, pixels, 0.3).sum(), rel=0.03)
    assert_close(result["reflection"][pixels], result["color"][pixels], rel=1e-4, tolerance=1e-7)
    assert result["reflection"][core(result.mask("panel"))].max() < 0.01


def lit_floor(lights, **objects):
    """The box light is out of view, and keeps the shader the same."""
    idle = {"type": "box", "position": [50, 1, 0], "size": [1, 1, 1]}
    return traced({"floor": floor(MATTE), **objects}, from_above(3, 0.2), samples=32, lights={**lights, "idle": idle})


@pytest.mark.parametrize("kind", ["point", "spot", "points"])
def test_lamps_follow_the_inverse_square_law(daemon, kind):
    # So many in one place are sampled a slice at a time.
    fields = {"point": {"position": [0, 2, 0], "intensity": 5},
              "spot": {"position": [0, 2, 0], "intensity": 5, "inner_angle": 70, "outer_angle": 80},
              "points": {"positions": [0, 2, 0] * 128, "intensity": 5 / 128, "range": 100}}[kind]
    request = lit_floor({"lamp": {"type": kind, **fields}})
    offsets = [0, 2, 0] - points_of(request)
    expected = 5 * matte_response(optics.unit(offsets)) / optics.length(offsets) ** 2
    assert_close(color(daemon, request)[..., 0], expected, rel=0.01)


def test_box_light_shines_from_its_start(daemon):
    beam = {"type": "box", "position": [0, 1, 0], "size": [2, 2, 5], "intensity": 2}
    request = lit_floor({"beam": beam}, roof=floor(glow([0, 0, 0]), position=[0, 2, 0]))
    inside = (abs(points_of(request)) < 1).all(-1)
    assert_close(color(daemon, request)[..., 0], inside * 2 * matte_response(optics.UP), rel=0.01, tolerance=0.002)


@pytest.mark.parametrize("shadows", [True, False])
def test_sun_casts_a_shadow_unless_told_not_to(daemon, shadows):
    request = lit_floor({"sun": {**SUN, "shadows": shadows}}, card=floor(glow([0, 0, 0]), 1, position=[-1, 1, 0]))
    lit = (abs(points_of(request)) > 0.5).any(-1) | (not shadows)
    expected = lit * SUN["intensity"] * matte_response(optics.unit([-1, 1, 0]))
    assert_close(color(daemon, request)[..., 0], expected, rel=0.01, tolerance=0.002)


def test_sun_in_a_map_counts_once_and_turns_with_it(daemon):
    sky = np.full((32, 64, 3), 0.25)
    sky[8, 32] = 512
    light = sky[..., 0] * optics.map_solid_angles(64, 32)
    expected = (light[:16] * matte_response(optics.map_directions(64, 32)[:16])).sum()
    # The sun stands toward +X, and a quarter turn takes it to -Z.
    objects = {"floor": floor(MATTE), "card": floor(glow([0, 0, 0]), 3, position=[0, 4, -4.5])}
    request = traced(objects, from_above(0.5, 0.2), sky=library_map(daemon, "traced-sun.hdr", sky))
    assert_close(color(daemon, request).mean(), expected, rel=0.015)
    hidden = optics.form_factor(np.zeros(3), optics.UP, [[-1.5, 4, -6], [1.5, 4, -6], [1.5, 4, -3], [-1.5, 4, -3]])
    turned = changed(request, {"/shading_environment/global/rotation": 90})
    assert_close(color(daemon, turned).mean(), 0.25 * (1 - hidden), rel=0.03)


def test_each_lobe_has_its_own_map(daemon):
    maps = {f"{role}_map": library_map(daemon, f"traced-{role}.hdr", np.full((2, 4, 3), rgb, float))["map"]
            for role, rgb in (("diffuse", [1, 0, 0]), ("specular", [0, 1, 0]))}
    seen = color(daemon, traced({"floor": floor({"roughness": 0})}, from_above(), sky=maps))
    assert_close(seen.mean((0, 1)), [0.96, 0.04, 0], tolerance=0.005)


def test_screen_is_an_area_light_with_the_material_s_strength(daemon):
    texels = np.full((5, 12, 3), [1, 0.5, 0])
    source = image_files.save(daemon, "traced.exr", image_files.encode_exr(texels))
    objects = {"floor": floor({**MATTE, "screen_diffuse": 2, "screen_specular": 2})}
    request = changed(traced(objects, from_above(3, 0.2)),
                      {"/scene/screens/film": {"position": [0, 0.8, -1], "width": 2.4, "source": source}})
    points, seen = points_of(request), color(daemon, request)
    before = points[..., 2] > -0.5
    corners = [[-1.2, 0.3, -1], [1.2, 0.3, -1], [1.2, 1.3, -1], [-1.2, 1.3, -1]]
    assert_close(seen[before], 2 * optics.form_factor(points[before], optics.UP, corners)[:, None] * [1, 0.5, 0],
                 rel=0.04)
    assert seen[points[..., 2] < -1.1].max() == 0


def test_narrow_lobe_finds_the_small_lamps_of_a_map(daemon):
    sky = np.full((256, 512, 3), 0.25)
    sky[2:12:3, ::32] = 256
    request = traced({"floor": floor({**MIRROR, "roughness": 0.3})}, from_above(), samples=16,
                     sky=library_map(daemon, "traced-lamps.hdr", sky))
    toward, light = optics.map_directions(512, 256)[:128], sky[:128, :, 0]
    lobe = optics.ggx(optics.UP, optics.UP, toward, 0.3, 1)[..., 0] * toward[..., 1]
    lobe *= optics.map_solid_angles(512, 256)[:128]
    seen = color(daemon, request)
    assert_close(seen.mean(), (lobe * light).sum(), rel=0.03)
    # Against the error of as many independent rays from the lobe.
    assert seen.std() < 0.2 * np.sqrt((lobe * light ** 2).sum() / 16)


def skylit_room():
    """A black hall with a white floor and one square hole in its roof. It has enough paths for the guide to learn."""
    roof = {f"roof{x}{z}": floor(glow([0, 0, 0]), position=[x, 3, z]) | {"size": size}
            for x, z, size in ((-500.5, 0, [1000, 2001]), (500.5, 0, [1000, 2001]), (0, -500.5, [1, 1000]),
                               (0, 500.5, [1, 1000]))}
    return traced({"floor": floor(MATTE, 2001), **roof}, from_above(2, 1), size=(64, 48), samples=256, sky=1)


def test_guide_finds_the_sky_through_a_window(daemon):
    request = skylit_room()
    hole = [[-0.5, 3, -0.5], [0.5, 3, -0.5], [0.5, 3, 0.5], [-0.5, 3, 0.5]]
    share = optics.form_factor(points_of(request), optics.UP, hole)
    seen = color(daemon, request)
    assert_close(seen.mean(), share.mean(), rel=0.02)
    # Independent rays by the cosine would find the hole by a binomial law.
    assert np.std(seen[..., 0] - share) < 0.4 * np.sqrt(share.mean() / 256)
    assert (color(daemon, changed(request, {"/output/cache": False})) == seen).all()


def test_lamp_by_a_wall_lights_a_hollow_ball_evenly(daemon):
    """In a matte sphere, all light but the first is the same everywhere: Ulbricht's integrating sphere."""
    lamp, radius = np.array([0, 1.9, 0]), 2
    request = traced({"ball": ball(matte(0.5), radius=radius)}, {**FRONT, "position": [0, 0, 1e-3], "fov": 20},
                     lights={"lamp": {"type": "point", "position": lamp.tolist(), "intensity": 1}})
    offsets = lamp - radius * optics.unit(optics.camera_rays(request)[1])
    direct = (optics.unit(offsets) * optics.unit(offsets - lamp)).sum(-1) / optics.length(offsets) ** 2
    albedo = optics.matte_albedo(0.5)
    expected = albedo / np.pi * (direct.mean() + albedo / (1 - albedo) / radius ** 2)
    seen = color(daemon, request)
    assert_close(seen.mean(), expected, rel=0.04)
    assert seen.max() < 1.5 * expected


def under_pane(daemon, camera, ground=glow([0, 0, 1]), sided=True, **fields):
    """The mean colour of a floor with a square of a model above it. What is out of view fixes the shader."""
    model = Model()
    others = {"KHR_materials_transmission": {"transmissionFactor": 1},
              "KHR_materials_clearcoat": {"clearcoatFactor": 1}}
    model.add("nodes", mesh=model.square({"extensions": others}), translation=[90, 0, 0])
    model.add("nodes", mesh=model.square({"doubleSided": sided, **fields}), scale=[3, 3, 3])
    pane = {"shape": "model", "asset": "data:;base64," + base64.b64encode(model.glb()).decode(), "position": [0, 1, 0],
            "rotation": [90, 0, 0]}
    sun = {**SUN, "direction": [0.1, -1, 0], "intensity": 1}
    objects = {"floor": floor(ground, 1), "pane": pane, "idle": floor(glow([1, 1, 1]), 0.1, position=[0, -9, 0])}
    request = traced(objects, camera, lights={"sun": sun}, size=(8, 8), samples=256)
    return color(daemon, request).mean((0, 1))


def test_light_and_sight_pass_blended_surfaces_and_glass(daemon):
    above, below = from_above(0.5), from_above(0.5, 0.5)
    open_floor = matte_response(optics.unit([-0.1, 1, 0]))
    veil = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.25]}}
    assert_close(under_pane(daemon, below, MATTE, **veil), 0.75 * open_floor, rel=0.01)
    assert_close(under_pane(daemon, above, **veil)[2], 0.75, rel=0.02)
    glass = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "metallicFactor": 0, "roughnessFactor": 0},
             "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
    assert_close(under_pane(daemon, below, MATTE, **glass), np.multiply([0.96, 0.48, 0], open_floor), 0.02, 1e-9)


def test_back_of_a_one_sided_surface_stops_light_but_not_sight(daemon):
    black = {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}}
    assert_close(under_pane(daemon, from_above(0.5), sided=False, **black), [0, 0, 1], tolerance=0.001)
    assert under_pane(daemon, from_above(0.5), **black).max() < 0.001


def test_clearcoat_adds_the_highlight_of_a_dielectric(daemon):
    coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.4}}
    seen = under_pane(daemon, from_above(0.5), pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1]}, extensions=coat)
    light = optics.unit([-0.1, 1, 0])
    assert_close(seen, optics.ggx(optics.UP, optics.UP, light, 0.4, 0.04)[0] * light[1], rel=0.02)


def flagged(floor_fields, card_fields, sky=0):
    """A catcher out of view keeps the shader the same."""
    objects = {"floor": floor(MATTE) | floor_fields, "idle": floor(MATTE, 0.1, position=[0, -1, 0], catcher=True),
               "card": floor(glow([0, 0, 0]), 1, position=[-1, 1, 0], **card_fields)}
    return traced(objects, from_above(3, 0.2), lights={"sun": SUN}, sky=sky, background="transparent")


def test_object_flags_hide_it_from_lights_or_from_mirrors(daemon):
    expected = 1 + SUN["intensity"] * matte_response(optics.unit([-1, 1, 0]))
    assert_close(color(daemon, flagged({}, {"casts_shadow": False}, sky=1)), expected, rel=0.05)
    shown, hidden = (color(daemon, flagged({"material": MIRROR}, {"in_reflections": flag}, sky=1))
                     for flag in (True, False))
    assert shown.min() < 0.01
    assert_close(hidden, 1, rel=0.01)


def test_catcher_is_as_opaque_as_its_shadow(daemon):
    request = flagged({"catcher": True}, {})
    seen, shadow = render(daemon, request).channels("color"), (abs(points_of(request)) < 0.5).all(-1)
    assert_close(seen[..., 3], shadow, tolerance=0.005)
    assert seen[..., :3].max() == 0
    far = ~grow(shadow, 5) & (points_of(request)[..., 0] > 0)
    assert render(daemon, flagged({"catcher": True}, {}, sky=1)).channels("color")[far][:, 3].mean() < 0.01


def noisy_room(**output):
    objects = walls(matte(0.6), np.zeros(3), [9, 5, 10]) | {"lamp": box(glow([6, 6, 6]), [0, 2, 0], [2, 0.2, 2])}
    request = changed(untuned(objects, FRONT, size=(48, 32)), {"/output/renderer": "reference"})
    return changed(request, {f"/output/{key}": value for key, value in output.items()})


@pytest.mark.parametrize("exposure", [0, -3])
def test_noise_predicts_the_difference_between_seeds(daemon, exposure):
    one, other = (render(daemon, changed(noisy_room(seed=seed), {"/shading_environment/exposure": exposure}),
                         format="png") for seed in (1, 2))
    assert one.stats["reference"]["samples"] == 64
    measured = np.sqrt(np.mean((one["color"] / 255 - other["color"] / 255) ** 2) / 2)
    assert_close(one.stats["reference"]["noise"], measured, rel=0.1)


def test_one_sample_has_no_known_noise(daemon):
    assert send(daemon, noisy_room(samples=1)).stats["reference"] == {"samples": 1, "noise": None}


def test_it_bakes_nothing_and_ignores_the_settings_of_the_rasteriser(daemon):
    request = noisy_room(samples=3)
    first = send(daemon, request)
    assert not first.passes.keys() & {"shadows", "captures", "probes", "ssr", "gbuffer"}
    settings = {"ssr/max_steps": 7, "rays/enabled": True, "probes/resolution": 32}
    again = send(daemon, changed(request, {f"/shading_environment/{key}": value for key, value in settings.items()}))
    assert again.passes["reference"]["cached"] and not first.passes["reference"]["cached"]
    assert first.files == again.files == send(daemon, changed(request, {"/output/cache": False})).files
    assert send(daemon, changed(request, {"/scene/materials/lamp/emissive": [1, 1, 1]})).files != first.files
