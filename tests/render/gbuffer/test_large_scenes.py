"""Scenes with more maps than one texture holds, and with crowds of one shape."""

import numpy as np
import pytest

from support.daemon import SCARCE_MEMORY, Daemon
from support.image_files import encode_with_pillow, save
from support.oversized import black_png, data_uri, instanced_model
from support.scenes import changed, color, direct_only, floor, from_above, matte, render, scene
from support.service import problem


def test_thirteen_maps_of_4096_keep_every_texel():
    """Each is striped a texel wide, which halving would turn grey. The twelfth lies across two textures. Each row of
    the picture shows the last row of one of them, a texel to a pixel."""
    count, texel = 13, 1 / 4096
    with Daemon() as daemon:
        objects = {}
        for i in range(count):
            stripes = np.tile(np.array([0, 255 - i], np.uint8), (4096, 2048))
            name = save(daemon, f"{i}.png", encode_with_pillow(stripes))
            objects[f"tile{i}"] = floor({"base_color_map": name}, 1, position=[0, -i / 100, (i - 5.5) * texel - 0.5])
        request = direct_only(scene(objects, from_above(count * texel), size=(16, count)))
        for warm in (False, True):
            result = render(daemon, request, "albedo")
            assert result.passes["maps"]["cached"] == warm and not result.stats["warnings"]
            level = (255 - np.arange(count)) / 255
            bright = ((level + 0.055) / 1.055) ** 2.4
            assert np.allclose(result["albedo"][:, 0::2, 0], 0, atol=0.002)
            assert np.allclose(result["albedo"][:, 1::2, 0], bright[:, None], atol=0.003)


def test_maps_that_do_not_fit_the_memory_are_refused():
    """Each image is held as colour and as data, so the maps do not fit though the decoded images do, with much room."""
    pictures = [data_uri(black_png(4096, 4096 - i)) for i in range(5)]
    with Daemon("--limit", f"memory_bytes={1600 << 20}", env=SCARCE_MEMORY) as daemon:
        objects = {f"tile{i}": floor({"base_color_map": uri, "occlusion_map": uri}) for i, uri in enumerate(pictures)}
        refusal = problem(daemon.post("/v1/render", direct_only(scene(objects, from_above(), size=(8, 8)))), 413)
        assert "the maps need" in refusal["detail"] and "memory_bytes" in refusal["detail"]


def spheres(positions, radius):
    return {f"ball{i}": {"shape": "sphere", "radius": radius, "position": position}
            for i, position in enumerate(positions)}


def grid(columns, rows, y=0):
    return [[x - (columns - 1) / 2, y, z - (rows - 1) / 2] for x in range(columns) for z in range(rows)]


def test_13000_spheres_are_all_drawn(daemon):
    request = direct_only(scene(spheres(grid(130, 100), 0.4), from_above(100), size=(130, 100)))
    result = render(daemon, request, "object_id", "position")
    assert len(np.unique(result["object_id"][..., 0])) == 13_000
    assert np.allclose(result["position"][..., 1], 0.4, atol=0.01)


def too_much_work():
    yield scene(spheres([[0, 0, 0]] * 13_000, 1), from_above(2), size=(64, 64))
    yield scene({f"ring{i}": {"shape": "torus", "tube_radius": 0.1 + i / 1e5} for i in range(13_000)}, from_above(200))
    model = data_uri(instanced_model(20_000_000))
    yield scene({f"copy{i}": {"shape": "model", "asset": model} for i in range(3)}, from_above(200))


@pytest.mark.parametrize("case", range(3), ids=["all fill the view", "no two are one mesh", "copies of a model"])
def test_what_must_be_drawn_in_full_counts_in_full(daemon, case):
    refusal = problem(daemon.post("/v1/render", list(too_much_work())[case]), 413)
    assert 'the limit "triangles"' in refusal["detail"]


@pytest.mark.parametrize("light, radius", [
    ({"type": "directional", "direction": [0, -1, 0]}, 1),
    ({"type": "spot", "position": [0, 6, 0], "direction": [0, -1, 0], "intensity": 100}, 6 / np.sqrt(8))])
def test_a_large_sphere_in_a_crowd_casts_a_round_shadow(daemon, light, radius):
    """A stand-in's shadow has 16 sides, and 2.5% less area than the circle."""
    crowd = spheres(np.multiply(grid(16, 16, y=-5), 0.1).tolist(), 0.01)
    objects = {"floor": floor(matte(1), 5), "large": {"shape": "sphere", "radius": 1, "position": [0, 3, 0]}, **crowd}
    side = 2.2 * radius
    request = direct_only(scene(objects, from_above(side, altitude=1), lights={"lamp": light}, size=(200, 200)))
    open_floor = color(daemon, changed(request, {"/scene/objects/large/casts_shadow": False}))[..., 0]
    area = (1 - color(daemon, request)[..., 0] / open_floor).mean() * side**2
    assert area == pytest.approx(np.pi * radius**2, rel=0.01)


def test_a_sphere_of_a_crowd_at_the_edge_of_a_wide_view_keeps_its_outline(daemon):
    """There it is stretched over many more pixels than its distance suggests."""
    seen = {"seen": {"shape": "sphere", "radius": 0.45, "position": [5, 0, -1], "casts_shadow": False}}
    camera = {"position": [0, 0, 0], "target": [0, 0, -1], "fov": 120}
    behind = spheres([[x, y, z + 50] for x, y, z in grid(16, 16)], 0.1)
    alone, among = (render(daemon, direct_only(scene(objects, camera, size=(1200, 200))), "object_id").mask("seen")
                    for objects in (seen, seen | behind))
    assert alone.sum() > 1000 and (alone == among).all()
