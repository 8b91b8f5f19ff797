"""Scores, references and the Pareto front."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from support import flip, images, sweeps
from support.scenes import changed
from support.uploads import upload

EXPOSURE = "/shading_environment/exposure"
BASE = sweeps.ball_on_floor()


def expected_score(truth, picture):
    squares = (images.decode_png(truth).astype(float) - images.decode_png(picture)) ** 2
    return {"flip": pytest.approx(flip.error_map(io.BytesIO(truth), io.BytesIO(picture)).mean(), abs=0.002),
            "psnr": pytest.approx(10 * np.log10(255 ** 2 / squares.mean()), abs=0.001)}


def test_points_are_scored_against_an_image(daemon):
    truth = daemon.post("/v1/render", BASE).body
    points, last = sweeps.run(daemon, {"base": BASE, "compare": upload(daemon, truth), "error_maps": True,
                                       "grid": {"/output/samples": [1, 4], EXPOSURE: [0, 0.5, -2]}})
    assert points[0]["score"] == {"flip": 0, "psnr": 100}
    for point in points[1:]:
        assert point["score"] == expected_score(truth, sweeps.picture(point))
    brightness = [images.decode_png(sweeps.picture(point, "flip")).mean() for point in points[:3]]
    assert brightness[0] < brightness[1] < brightness[2]
    assert last["pareto"] == sweeps.front_of([(point["cost_ms"], point["score"]["flip"]) for point in points])
    assert all(np.array_equal(images.decode_png(base64.b64decode(point["reference_png"])), images.decode_png(truth))
               for point in points)


def test_the_displayed_picture_is_scored_whatever_a_point_asks_for(daemon):
    document = {"base": changed(BASE, {EXPOSURE: 1}), "compare": upload(daemon, daemon.post("/v1/render", BASE).body),
                "variants": [{}, {"/output/format": "exr"}, {"/output/images": ["depth"]}, {"/output/width": 31}]}
    (plain, linear, depth, narrow), _ = sweeps.run(daemon, document)
    (unseen,), _ = sweeps.run(daemon, document | {"images": False, "indices": [0]})
    assert plain["score"]["flip"] > 0.1 and plain["score"] == linear["score"] == depth["score"] == unseen["score"]
    assert list(depth["images"]) == ["depth"] and sweeps.picture(linear).startswith(b"v/1")
    assert narrow["problem"]["pointer"] == "/compare"
    assert "31x24" in narrow["problem"]["detail"] and "32x24" in narrow["problem"]["detail"]


def test_an_image_of_any_format_serves_and_an_unreadable_one_is_named(daemon):
    other = io.BytesIO()
    Image.open(io.BytesIO(daemon.post("/v1/render", BASE).body)).save(other, "WEBP", lossless=True)
    (daemon.library / "vérité 1.WEBP").write_bytes(other.getvalue())
    assert sweeps.run(daemon, {"base": BASE, "compare": "vérité 1.WEBP"})[0][0]["score"]["flip"] == 0
    points, _ = sweeps.run(daemon, {"base": BASE, "compare": upload(daemon, b"no picture"), "random": {"count": 2}})
    assert [(point["problem"]["status"], point["problem"]["pointer"]) for point in points] == [(422, "/compare")] * 2


def test_each_view_and_exposure_is_scored_against_its_own_reference(daemon):
    points, _ = sweeps.run(daemon, {"base": BASE, "compare": "reference", "reference": {"samples": 16},
                                    "grid": {"/scene/camera/fov": [30, 50], EXPOSURE: [0, 1]}})
    for point in points:
        traced = changed(BASE, point["values"] | {"/output/renderer": "reference", "/output/samples": 16})
        answer = daemon.render(changed(traced, {"/output/cache": False}))
        assert point["score"] == expected_score(sweeps.picture(answer), sweeps.picture(point))
        assert point["reference"] == answer["stats"]["reference"] and point["reference"]["noise"] > 0
