"""Basis Universal textures in models and materials, against the texels that its own tool decodes."""

import base64
import json

import numpy as np
import pytest
from PIL import Image

from support.daemon import ROOT, run_glisk
from support.image_files import VK_RGBA8, encode_ktx2, save
from support.images import assert_close, srgb_decode
from support.models import Model, head_on
from support.scenes import direct_only, render, scene
from support.uploads import centre, showing_material, showing_model, zip_of

FIXTURES = ROOT / "tests" / "unit" / "fixtures" / "ktx2"
BASISU, NEAREST = "KHR_texture_basisu", 9728


def model_with(data=None, required=True, **image):
    """A square that shows the image. One that does not require it has a black PNG to fall back on."""
    model = Model()
    if required:
        model.add("textures", sampler=model.add("samplers", magFilter=NEAREST))
    else:
        model.texture(np.zeros((1, 1, 3)), magFilter=NEAREST)
    source = model.add("images", mimeType="image/ktx2", **image, **({"bufferView": model.view(data)} if data else {}))
    model.document["textures"][0]["extensions"] = {BASISU: {"source": source}}
    model.document.update(extensionsUsed=[BASISU], extensionsRequired=[BASISU] * required)
    model.add("nodes", mesh=model.square({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
    return model


def albedo(daemon, file, side):
    """Of the square alone."""
    asset = "data:;base64," + base64.b64encode(file).decode()
    request = direct_only(scene({"m": {"shape": "model", "asset": asset}}, head_on(2), size=(side, side)))
    request["output"]["samples"] = 1
    return render(daemon, request, "albedo")["albedo"]


@pytest.mark.parametrize("name, packing", [("uastc_modes", "glb"), ("etc1s_alpha_mips", "zip"),
                                           ("uastc_zstd_mips", "optional")])
def test_a_model_shows_the_texels_of_its_basis_image(daemon, name, packing):
    data = (FIXTURES / f"{name}.ktx2").read_bytes()
    if packing == "zip":
        model = model_with(uri="it.ktx2")
        file = zip_of({"it.gltf": model.gltf(uri="it.bin"), "it.bin": model.binary, "it.ktx2": data})
    else:
        file = model_with(data, required=packing == "glb").glb()
    texels = np.array(Image.open(FIXTURES / f"{name}.png"))[..., :3]
    # With this side, no pixel's centre lies on the edge of a texel.
    rows, columns = (((np.arange(128) + 0.5) / 128 * count).astype(int) for count in texels.shape[:2])
    assert_close(albedo(daemon, file, 128), srgb_decode(texels[np.ix_(rows, columns)] / 255), tolerance=0.01)


def test_a_models_uvs_refer_to_the_rows_as_stored(daemon):
    data = encode_ktx2(VK_RGBA8, 1, 2, bytes([255, 0, 0, 255, 0, 255, 0, 255]), KTXorientation="ru")
    assert_close(albedo(daemon, model_with(data).glb(), 16)[[2, 13], 8], np.eye(3)[:2], tolerance=0.01)


def test_a_client_uploads_the_image_beside_its_model(daemon, tmp_path):
    model, request = model_with(uri="it.ktx2"), showing_model("it.gltf")
    files = {"it.gltf": model.gltf(uri="it.bin"), "it.bin": model.binary, "it.json": json.dumps(request).encode(),
             "it.ktx2": encode_ktx2(VK_RGBA8, 1, 1, bytes([0, 255, 0, 255]), deflate=True)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    result = run_glisk("render", "it.json", "-o", "it.png", "--server", daemon.url, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert centre((tmp_path / "it.png").read_bytes()) == (0, 255, 0)


def test_a_damaged_file_is_refused_by_its_name(daemon):
    data = (FIXTURES / "etc1s_opaque.ktx2").read_bytes()[:-1]
    model = save(daemon, "torn.glb", model_with(data, name="torn.ktx2").glb())
    for request in showing_model(model), showing_material(base_color_map=save(daemon, "torn.ktx2", data)):
        reply = daemon.post("/v1/render", request)
        assert reply.status == 422 and '"torn.ktx2" is cut short' in reply.json()["detail"]
