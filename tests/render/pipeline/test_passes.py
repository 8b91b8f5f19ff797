"""What `stats` says of the passes, and what the cache saves."""

import itertools

import pytest

from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, ball, changed, direct_only, floor, glow, library_map,
                            own_probes, render, scene, send)

BAKES = ["environment", "shadows", "probes"]
PER_VIEW = ["gbuffer", "lighting", "ssr"]
_unseen = itertools.count(1)


def fresh_request():
    """A scene of which the shared daemon has cached nothing."""
    nudge = next(_unseen) / 1000
    objects = {"floor": floor(MIRROR), "still": ball(MATTE, [-1, 0.5 + nudge, 0], 0.5),
               "mover": ball(glow([1, 0, 0]), [1, 0.5, 0], 0.5, dynamic=True)}
    return own_probes(scene(objects, ACROSS_FLOOR, sky=0.3 + nudge, size=(32, 24),
                            lights={"lamp": {"type": "point", "position": [0, 3, 1]}},
                            probes={"yard": {"position": [0, 1, 2], "radius": 6}}), ssr=True)


def ran(result):
    return {name for name, entry in result.passes.items() if not entry["cached"]}


def test_first_request_runs_the_named_passes(daemon):
    result = render(daemon, fresh_request())
    assert ran(result) >= {*BAKES, *PER_VIEW, "encode"}
    assert len(result.passes) == len(result.stats["passes"])
    assert all(result.passes[name]["ms"] > 0 and result.passes[name]["runs"] >= 1 for name in ran(result))
    assert sum(entry["ms"] for entry in result.stats["passes"]) <= result.stats["total_ms"] + 0.1
    assert result.stats["warnings"] == []


def test_server_timing_has_an_entry_for_each_pass(daemon):
    request = fresh_request()
    header = daemon.post("/v1/render", request).headers["Server-Timing"]
    assert {entry.split(";")[0].strip() for entry in header.split(",")} >= set(send(daemon, request).passes)


@pytest.mark.parametrize("name, edits", [("ssr", {"/shading_environment/ssr/enabled": False}),
                                         ("probes", {"/shading_environment/probes/enabled": False}),
                                         ("shadows", {"/scene/lights/lamp/shadows": False})])
def test_pass_that_is_switched_off_is_absent(daemon, name, edits):
    assert name not in render(daemon, changed(fresh_request(), edits)).passes


def test_data_images_alone_run_no_lighting(daemon):
    result = render(daemon, fresh_request(), "depth", "normal")
    assert "gbuffer" in result.passes and not {*BAKES, "lighting", "ssr"} & set(result.passes)
    assert "reflection_sources" not in result.stats


def test_per_view_passes_run_for_each_sample(daemon):
    passes = render(daemon, changed(fresh_request(), {"/output/samples": 3})).passes
    assert [passes[name]["runs"] for name in PER_VIEW] == [3, 3, 3]


def test_repeat_gives_statistics_and_the_same_picture_even_when_cached(daemon):
    request = fresh_request()
    once, repeated = render(daemon, request), render(daemon, changed(request, {"/output/repeat": 5}))
    assert repeated.files == once.files
    assert "median_ms" not in once.passes["ssr"]
    for entry in (repeated.passes[name] for name in PER_VIEW):
        assert entry["runs"] == 5 and not entry["cached"]
        assert 0 < entry["min_ms"] <= entry["median_ms"] <= entry["p95_ms"] <= entry["max_ms"] < entry["ms"]


def test_second_request_draws_nothing(daemon):
    request = fresh_request()
    first, second = render(daemon, request), render(daemon, request)
    assert second.files == first.files
    assert not ran(second) & {*BAKES, *PER_VIEW}
    assert second.stats["reflection_sources"] == first.stats["reflection_sources"]


@pytest.mark.parametrize("edits, spared", [
    ({"/output/seed": 1}, BAKES),
    ({"/scene/camera/position": [1, 2, 4], "/output/width": 40}, BAKES),
    ({"/shading_environment/ssr/trace": "linear"}, BAKES),
    ({"/scene/materials/mover/emissive": [0, 1, 0]}, BAKES),
    ({"/scene/objects/mover/position": [30, 4, 1]}, ["environment", "probes"]),
    ({"/scene/lights/lamp/intensity": 7}, ["environment", "shadows"]),
], ids=str)
def test_change_reruns_the_view_and_spares_the_bakes_that_do_not_read_it(daemon, edits, spared):
    request = fresh_request()
    render(daemon, request)
    result = render(daemon, changed(request, edits))
    assert ran(result) >= set(PER_VIEW)
    assert all(result.passes[name]["cached"] for name in spared)


def test_moving_a_static_object_bakes_again(daemon):
    request = fresh_request()
    render(daemon, request)
    assert ran(render(daemon, changed(request, {"/scene/objects/still/position": [0, 1, 0]}))) >= {"shadows", "probes"}


def test_cache_false_runs_everything_again(daemon):
    request = fresh_request()
    first, again = render(daemon, request), render(daemon, changed(request, {"/output/cache": False}))
    assert ran(again) == set(first.passes)
    assert again.files == first.files


def test_bytes_do_not_depend_on_what_came_before(daemon):
    request = changed(fresh_request(), {"/scene/materials/floor/roughness": 0.3, "/output/cache": False})
    before = render(daemon, request)
    sky = library_map(daemon, "other.hdr", [[[9, 2, 1]] * 2])
    render(daemon, direct_only(scene({"ball": ball(MIRROR)}, {}, sky=sky, size=(90, 70))))
    assert render(daemon, request).files == before.files
    assert render(daemon, changed(request, {"/output/seed": 1})).files != before.files
