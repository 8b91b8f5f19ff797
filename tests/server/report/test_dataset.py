"""cameras.json and annotations.json in a sweep's folder."""

import json

import pytest

from support import images
from support.daemon import run_glisk
from support.masks import box_of, decode_mask, ids_in
from support.scenes import ball, changed, floor, scene

SWEEP = {"base": changed(scene({"floor": floor({}, 4), "ball": ball({}, [0, 1, 0], label="ball")}, {}, size=(32, 24)),
                         {"/output/images": ["object_id"]}),
         "variants": [{}, {"/scene/objects/a": {"shape": "box", "position": [1, 0.5, 1], "label": "crate"}}],
         "grid": {"/scene/camera/azimuth": [0, 70]}}


@pytest.fixture
def sweep(daemon, tmp_path):
    def run(folder, *flags, document=SWEEP):
        (tmp_path / "sweep.json").write_text(json.dumps(document))
        return run_glisk("sweep", tmp_path / "sweep.json", "-o", tmp_path / folder,
                         "--server", f"http://127.0.0.1:{daemon.port}", *flags)
    return run


def test_boxes_and_masks_agree_with_the_id_images(sweep, tmp_path):
    assert sweep("set", "--coco").returncode == 0
    coco = json.loads((tmp_path / "set/annotations.json").read_text())
    assert [(item["id"], item["name"]) for item in coco["categories"]] == [(1, "ball"), (2, "crate")]
    assert coco["images"] == [{"id": i, "file_name": f"{i}.object_id.png", "width": 32, "height": 24} for i in range(4)]
    assert [(item["id"], item["image_id"], item["object_id"], item["category_id"]) for item in coco["annotations"]] == [
        (1, 0, 2, 1), (2, 1, 2, 1), (3, 2, 1, 2), (4, 2, 2, 1), (5, 3, 1, 2), (6, 3, 2, 1)]
    for item in coco["annotations"]:
        ids = ids_in(images.decode((tmp_path / f"set/{item['image_id']}.object_id.png").read_bytes()))
        mask = decode_mask(item["segmentation"]["counts"], *item["segmentation"]["size"])
        assert (mask == (ids == item["object_id"])).all()
        assert item["bbox"] == box_of(mask) and item["area"] == mask.sum()


def test_shards_and_resumed_runs_give_the_same_files(sweep, tmp_path):
    runs = [("whole", "--coco"), ("parts", "--shard", "0/2"), ("parts", "--coco", "--shard", "1/2"),
            ("parts", "--coco")]
    assert [sweep(*run).returncode for run in runs] == [0] * 4
    for name in ("annotations.json", "cameras.json"):
        assert (tmp_path / "whole" / name).read_text() == (tmp_path / "parts" / name).read_text()


def test_each_camera_is_in_the_folder(sweep, daemon, tmp_path):
    assert sweep("set").returncode == 0 and not (tmp_path / "set/annotations.json").exists()
    cameras = json.loads((tmp_path / "set/cameras.json").read_text())
    alone = daemon.render(changed(SWEEP["base"], {"/scene/camera/azimuth": 70}))["stats"]
    assert len(cameras) == 4 and cameras[1] == {"index": 1, **alone["camera"], "ranges": alone["ranges"]}


def test_annotations_need_pictures(sweep):
    done = sweep("set", "--coco", document={**SWEEP, "images": False})
    assert done.returncode == 2 and "--coco annotates pictures" in done.stderr
