"""What a sweep's points are, and what is refused before any is rendered."""

import itertools
import statistics

import pytest

from support import sweeps
from support.scenes import changed
from support.service import assert_tiny_png, problem, tiny
from support.uploads import asset_id

EXPOSURE, SEED, STEPS = "/shading_environment/exposure", "/output/seed", "/shading_environment/ssr/max_steps"


def values(daemon, **document):
    base = changed(tiny(), {"/output/images": ["depth"]})
    points, last = sweeps.run(daemon, {"base": base, "images": False, **document})
    assert last["failed"] == 0 and last["pareto"] == [] and not any("images" in point for point in points)
    return {point["index"]: point["values"] for point in points}


def test_variants_are_slowest_and_the_last_pointer_is_fastest(daemon):
    found = values(daemon, variants=[{"/output/width": 3}, {"/output/width": 4, SEED: 99}],
                   grid={STEPS: [8, 9], SEED: [1, 2, 3]}, random={"count": 2})
    expected = itertools.product([3, 4], [1, 2, 3], [8, 9], range(2))
    assert found == {i: {"/output/width": w, SEED: seed, STEPS: n} for i, (w, seed, n, _) in enumerate(expected)}


@pytest.mark.parametrize("pointer, first, last, expected", [
    (EXPOSURE, 0.1, 0.7, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
    (EXPOSURE, 0.1 + 0.2, 1 / 3, [0.1 + 0.2, 1 / 3]),
    (EXPOSURE, 2, 5, [2]),
    (STEPS, 11, 1, [11, 8, 4, 1]),
    ("/scene/camera/position", [0, 1, 2], [1, 1, 4], [[0, 1, 2], [0.5, 1, 3], [1, 1, 4]]),
])
def test_steps_include_both_ends_exactly(daemon, pointer, first, last, expected):
    found = values(daemon, grid={pointer: {"from": first, "to": last, "steps": len(expected)}})
    assert [point[pointer] for point in found.values()] == expected


def test_random_values_depend_only_on_seed_index_and_pointer(daemon):
    tonemap, time = "/shading_environment/tonemap", "/scene/time"
    wanted = {EXPOSURE: {"uniform": [-2, 4]}, STEPS: {"uniform": [1, 3]}, time: {"log_uniform": [1, 10000]},
              tonemap: {"choice": ["aces", "none"]}}
    drawn = values(daemon, random={"count": 200, "seed": 7, "values": wanted})

    def column(pointer):
        return [point[pointer] for point in drawn.values()]
    # The bounds are about four standard errors.
    assert -2 <= min(column(EXPOSURE)) and max(column(EXPOSURE)) <= 4 and len(set(column(EXPOSURE))) == 200
    assert statistics.mean(column(EXPOSURE)) == pytest.approx(1, abs=0.5)
    assert sum(seconds < 100 for seconds in column(time)) == pytest.approx(100, abs=28)
    assert [column(STEPS).count(n) for n in (1, 2, 3)] == pytest.approx([200 / 3] * 3, abs=27)
    assert column(tonemap).count("aces") == pytest.approx(100, abs=28)
    alone = {"count": 5000, "seed": 7, "values": {EXPOSURE: wanted[EXPOSURE]}}
    assert values(daemon, random=alone, indices=[150, 3, 3]) == {i: {EXPOSURE: drawn[i][EXPOSURE]} for i in (3, 150)}
    assert values(daemon, random=alone | {"seed": 8}, indices=[3])[3][EXPOSURE] != drawn[3][EXPOSURE]
    assert values(daemon, random=alone, indices=[]) == {}


def test_a_point_has_the_bytes_of_its_request_sent_alone(daemon):
    base = changed(sweeps.ball_on_floor(), {"/output/images": ["color", "depth"], "/output/format": {"depth": "exr"}})
    points, _ = sweeps.run(daemon, {"base": base, "grid": {"/scene/objects/ball/radius": [0.1 + 0.2, 1]},
                                    "random": {"count": 2, "values": {EXPOSURE: {"uniform": [-1, 1]}}}})
    assert len({point["images"]["color"] for point in points}) == 4
    for point in points:
        assert point["images"] == daemon.render(changed(base, point["values"] | {"/output/cache": False}))["images"]


def test_pointers_may_name_defaults_sections_elements_and_what_variants_make(daemon):
    base = changed(sweeps.ball_on_floor(), {"/scene/objects/ball/material": "a/b", "/output/images": ["depth"]})
    del base["scene"]["objects"]["ball"]["radius"]
    made = {"/scene/materials/a~1b": {}, "/scene/objects/ball/shape": "torus", "/scene/lights/new": {"type": "spot"}}
    grid = {"/scene/materials/a~1b/base_color/3": [1], "/scene/objects/ball/tube_radius": [0.1],
            "/scene/lights/new/outer_angle": [20], "/scene/camera/position/0": [3], "/scene/objects/floor/scale/1": [2],
            "/shading_environment/ssr": [{"rays": 2}], "/output/format/depth": ["exr"]}
    (point,), _ = sweeps.run(daemon, {"base": base, "variants": [made], "grid": grid})
    assert point["values"] == made | {pointer: value for pointer, (value,) in grid.items()}
    assert sweeps.picture(point, "depth").startswith(b"v/1")


@pytest.mark.parametrize("pointer, hint", [
    ("/shading_environment/ssr/max_step", '"max_steps"'), ("/scene/materials/flor/roughness", '"floor"'),
    ("/scene/objects/bal/shape", '"ball"'), ("/scene/probes/room/radius", "no probes"),
    ("/scene/objects/ball/tube_radius", '"sphere"'), ("/scene/camera/position/3", "0 to 2"),
    ("/scene/camera/position/0/0", "no parts"), ("/scene/objects/ball/material/roughness", "not an array"),
    ("/output/format/colour", '"color"'), ("output/width", "JSON Pointer"), ("", "JSON Pointer"), ("/a~b", "~0"),
])
def test_a_pointer_that_names_nothing_is_refused(daemon, pointer, hint):
    key = pointer.replace("~", "~0").replace("/", "~1")
    for place, part in [("/grid", {"grid": {pointer: [1]}}), ("/variants/1", {"variants": [{}, {pointer: 1}]}),
                        ("/random/values", {"random": {"count": 1, "values": {pointer: {"choice": [1]}}}})]:
        refusal = problem(daemon.post("/v1/sweep", {"base": sweeps.ball_on_floor(), **part}), 422)
        assert refusal["pointer"] == f"{place}/{key}" and hint in refusal["detail"]


@pytest.mark.parametrize("document, status, pointer", [
    ("{", 400, ""), ([], 422, ""), ({"gird": {}}, 422, "/gird"), ({"base": "a.json"}, 422, "/base"),
    ({"base": {"output": {"widht": 1}}, "grid": {SEED: [1, 2]}}, 422, "/base/output/widht"),
    ({"grid": {SEED: []}}, 422, "/grid/~1output~1seed"), ({"variants": []}, 422, "/variants"),
    ({"grid": {SEED: {"from": 0, "to": 1, "steps": 0}}}, 422, "/grid/~1output~1seed/steps"),
    ({"grid": {SEED: {"from": [0], "to": [1, 2], "steps": 2}}}, 422, "/grid/~1output~1seed"),
    ({"random": {"values": {}}}, 422, "/random/count"), ({"indices": [0, 1]}, 422, "/indices/1"),
    ({"random": {"count": 1, "values": {SEED: {"log_uniform": [0, 1]}}}}, 422,
     "/random/values/~1output~1seed/log_uniform"),
    ({"temporal": True, "indices": [0]}, 422, "/indices"), ({"compare": True}, 422, "/compare"),
    ({"error_maps": True}, 422, "/error_maps"), ({"random": {"count": 10 ** 7 + 1}}, 413, ""),
    ({"grid": {key: {"from": 1, "to": 2, "steps": 2 ** 32} for key in (SEED, STEPS)}}, 413, ""),
])
def test_a_bad_document_is_refused_at_its_place(daemon, document, status, pointer):
    assert problem(daemon.post("/v1/sweep", document), status)["pointer"] == pointer


def test_absent_assets_of_base_and_compare_are_listed(daemon):
    sky, other = asset_id(b"a sweep's sky"), asset_id(b"a sweep's other picture")
    base = changed(tiny(), {"/shading_environment/global": {"map": sky, "diffuse_map": "no-such.hdr"}})
    refusal = problem(daemon.post("/v1/sweep", {"base": base, "compare": other}), 422)
    assert refusal["missing"] == [sky, "no-such.hdr", other]
    assert refusal["pointer"] == "/base/shading_environment/global/map"
    _, last = sweeps.run(daemon, {"base": base, "grid": {"/shading_environment/global": [{"color": [1, 1, 1]}]}})
    assert last["failed"] == 0


def test_failed_points_leave_the_others_and_can_be_run_again_alone(daemon):
    document = {"base": tiny(), "variants": [{}, {"/output/width": -1}, {SEED: 1},
                                             {"/shading_environment/global": {"map": "late.hdr"}}]}
    points, last = sweeps.run(daemon, document)
    assert [point["status"] for point in points] == ["ok", "error", "ok", "error"]
    assert_tiny_png(sweeps.picture(points[2]))
    assert (points[1]["problem"]["status"], points[1]["problem"]["pointer"]) == (422, "/output/width")
    assert points[3]["problem"]["missing"] == ["late.hdr"]
    (daemon.library / "late.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + b"\x80" * 8)
    (again,), _ = sweeps.run(daemon, document | {"indices": [3]})
    assert (again["index"], again["status"]) == (3, "ok")


@pytest.mark.parametrize("pointer, choices, cached", [
    (EXPOSURE, [0.5, 1], {"environment", "shadows", "probes", "gbuffer", "lighting", "ssr"}),
    (STEPS, [7, 9], {"environment", "shadows", "probes"}),
    ("/scene/camera/position/0", [0.5, 1], {"environment", "shadows", "probes"}),
])
def test_only_what_a_value_affects_runs_again(daemon, pointer, choices, cached):
    base = changed(sweeps.ball_on_floor(), {"/shading_environment/probes": {"resolution": 16, "bounces": 1},
                                            "/shading_environment/ssr": {}})
    # A sweep would time again a picture whose shaders had to be compiled.
    daemon.render(changed(base, {"/output/seed": 1}))
    daemon.render(base)
    named = {"environment", "shadows", "probes", "gbuffer", "lighting", "ssr", "encode"}
    for point in sweeps.run(daemon, {"base": base, "grid": {pointer: choices}})[0]:
        passes = {each["name"]: each for each in point["stats"]["passes"]}
        assert {name for name in named if passes[name]["cached"]} == cached
        # The cost holds the passes of the view, even when they did not run.
        assert point["cost_ms"] > passes["output"]["ms"] + passes["ssr"]["ms"]
