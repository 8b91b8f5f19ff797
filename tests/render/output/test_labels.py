"""Labels, the id images, and what `stats` says of them."""

import numpy as np
import pytest

from support.masks import box_of, decode_mask, ids_in
from support.models import Model, head_on
from support.scenes import changed, panel, render, scene
from support.sweeps import sequence

IDS = ("object_id", "node_id", "label_id")


def cart():
    """At 8 pixels a metre: three squares of 16 pixels in a row, one of 8 above them, and a wall behind the last."""
    model = Model()
    mesh = model.square()
    model.add("nodes", name="body", mesh=mesh, children=[1, 2])
    model.add("nodes", name="left", mesh=mesh, translation=[-3, 0, 0], children=[3])
    model.add("nodes", name="right", mesh=mesh, translation=[3, 0, 0])
    model.add("nodes", mesh=mesh, translation=[0, 2, 0], scale=[0.5] * 3)
    model.add("scenes", nodes=[0])
    wall = {"shape": "box", "size": [2, 6, 1], "position": [3, 0, -2]}
    return changed(model.request(head_on(6)), {
        "/scene/objects/m/label": "cart",
        "/scene/objects/m/nodes": {"left": {"label": "wheel"}, "#2": {"label": "wheel"}},
        "/scene/objects/wall": wall, "/scene/objects/away": {**wall, "position": [50, 0, 0], "label": "box"},
        "/output/annotations": True})


def test_images_and_stats_agree_with_the_geometry(daemon):
    result = render(daemon, cart(), *IDS, format="png")
    stats, (objects, nodes, labels) = result.stats, (ids_in(result[name]) for name in IDS)
    assert stats["label_ids"] == {"1": "box", "2": "cart", "3": "wheel"}
    assert stats["objects"] == {"m": {"id": 2, "label": "cart", "pixels": 3 * 256 + 64, "box": [0, 4, 64, 28]},
                                "wall": {"id": 3, "label": None, "pixels": 2 * 256, "box": [48, 0, 16, 48]}}
    assert all(box_of(objects == item["id"]) == item["box"] for item in stats["objects"].values())
    masks = {name: nodes == int(number) for number, name in stats["node_ids"].items()}
    assert {name: box_of(mask) for name, mask in masks.items() if mask.any()} == {
        "m/body": [24, 16, 16, 16], "m/left": [0, 16, 16, 16], "m/right": [48, 16, 16, 16], "m/#3": [4, 4, 8, 8],
        "wall": [48, 0, 16, 48]}
    parts = {None: masks["m/body"], "left": masks["m/left"] | masks["m/#3"], "right": masks["m/right"]}
    assert (labels == 2 * parts[None] + 3 * (parts["left"] | parts["right"])).all()
    assert [item.get("node") for item in stats["annotations"]] == list(parts)
    for item, mask in zip(stats["annotations"], parts.values()):
        assert (decode_mask(item["mask"], 48, 64) == mask).all() and (labels[mask] == item["label_id"]).all()
        assert item["box"] == box_of(mask) and item["pixels"] == mask.sum()


def test_a_mask_is_spelled_as_pycocotools_spells_it(daemon):
    assert render(daemon, cart(), "depth").stats["annotations"][1]["mask"] == (
        "`0`0P100000DH@8`0H@8`0H@8`0H@8`0H@8`0H@8`0H@8`0H@8l00000000`W2")


@pytest.mark.parametrize("format, weights", [("png", [1, 256, 65536]), ("png16", [1, 65536, 0]),
                                             ("exr", [1, 0, 0])])
def test_an_order_fixes_the_ids(daemon, format, weights):
    others = [f"class {i}" for i in range(300)]
    request = changed(cart(), {"/output/label_order": [*others, "wheel", others[0]], "/output/object_order": ["wall"]})
    result = render(daemon, request, "label_id", format=format)
    assert set(np.unique(np.rint(result["label_id"] @ weights))) == {0, 301, 303}
    assert result.stats["object_ids"] == {"1": "wall", "2": "away", "3": "m"}


def test_ids_are_the_same_in_every_point_of_a_sweep(daemon):
    first = {"/scene/objects/a~1b": {"shape": "box", "position": [0, -2, 0], "label": "apple"}}
    second = {"/scene/objects/m/nodes/left/label": "axle"}
    results = sequence(daemon, cart(), [{}, first, second], *IDS)
    for name in IDS:
        assert len({result[name][24, 56, 0] for result in results}) == 1
        assert results[0].stats[f"{name}s"].items() <= results[1].stats[f"{name}s"].items()
    assert list(results[0].stats["label_ids"].values()) == ["apple", "axle", "box", "cart", "wheel"]
    assert results[1].stats["object_ids"]["1"] == "a/b"


@pytest.mark.parametrize("output, pointer", [({"images": ["label_id"], "format": "webp"}, "/output/format"),
                                             ({"images": ["depth"], "depth_unit": 0.001}, "/output/depth_unit")])
def test_a_format_that_would_spoil_the_data_is_refused(daemon, output, pointer):
    request = changed(scene({"a": panel({})}, {}), {"/output": output})
    assert daemon.post("/v1/render", request).json()["pointer"] == pointer
