"""What `glisk material` writes, as Pillow decodes it."""

import io
import struct

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from support.texture_sets import Generated, decoded, flat, psnr


def smooth_noise(seed, *channels, size=(64, 64), blur=1.5, spread=30):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(*size, *channels)),
                                    (blur, blur, *(0 for _ in channels)), mode="wrap")
    return np.clip(128 + noise * spread / noise.std(), 0, 255).astype(np.uint8)


def opengl_normals():
    """Of a height field, with Y toward the top of the image."""
    down, right = np.gradient(smooth_noise(1, blur=3) / 20)
    normals = np.dstack([-right, down, np.ones_like(down)])
    return np.round((normals / np.linalg.norm(normals, axis=2, keepdims=True) + 1) * 127.5).astype(np.uint8)


def turned_over(normals):
    return normals ^ np.uint8([0, 255, 0])


def format_of(file):
    """The DXGI number, or else the four letters."""
    return struct.unpack_from("<I", file, 128)[0] if file[84:88] == b"DX10" else file[84:88]


def test_a_whole_set(tmp_path):
    color = smooth_noise(2, 3, spread=6) // 2 + smooth_noise(3, blur=0.5)[..., None] // 2
    planes = [smooth_noise(seed, blur=3, spread=15) for seed in (4, 5, 6)]
    made = Generated(tmp_path, {
        "a_Color.png": color, "a_NormalGL.png": opengl_normals(), "a_AmbientOcclusion.png": planes[0],
        "a_Roughness.png": planes[1], "a_Metalness.png": planes[2], "a_Emission.png": color[::-1],
        "a_Displacement.png": smooth_noise(7)})
    assert made.fields == {
        "version": 1, "base_color_map": "base_color.dds", "normal_map": "normal.dds", "emissive_map": "emissive.dds",
        "metallic_roughness_map": "metallic_roughness.dds", "occlusion_map": "metallic_roughness.dds",
        "displacement_map": "displacement.dds", "displacement_scale": 0, "metallic": 1, "roughness": 1,
        "alpha_mode": "opaque"}
    stems = "base_color", "emissive", "metallic_roughness", "normal"
    assert [format_of(made.file(stem)) for stem in stems] == [99, 99, 98, b"ATI2"]
    assert psnr(made.pixels("base_color")[..., :3], color) > 40
    assert psnr(made.pixels("emissive")[..., :3], color[::-1]) > 40
    assert psnr(made.pixels("metallic_roughness")[..., :3], np.dstack(planes)) > 40
    assert psnr(made.pixels("normal")[..., :2], opengl_normals()[..., :2]) > 40
    assert (made.pixels("base_color")[..., 3] == 255).all()
    assert (made.pixels("displacement") == smooth_noise(7)).all()
    assert {len(made.levels(stem)) for stem in (*stems, "displacement")} == {7}


def decoded_random_blocks(mode, side=32):
    """Pixels that BC7 can hold exactly in the given mode, with every partition and rotation among them."""
    blocks = np.random.default_rng(mode).integers(0, 256, (side * side, 16), np.uint8)
    blocks[:, 0] = blocks[:, 0] & (0xfe << mode & 0xff) | 1 << mode
    header = b"DDS " + struct.pack("<4I56x2I4s40x5I", 124, 0x1007, 4 * side, 4 * side, 32, 4, b"DX10", 98, 3, 0, 1, 0)
    return decoded(header + blocks.tobytes()).astype(np.uint8)


@pytest.mark.parametrize("mode", [1, 3, 4, 5, 6, 7])
def test_bc7_finds_each_mode_again(tmp_path, mode):
    pixels = decoded_random_blocks(mode)
    made = Generated(tmp_path, {"a_color.png": pixels})
    blocks = np.frombuffer(made.file("base_color"), np.uint8, 16 * 1024, 148).reshape(-1, 16)
    assert np.mean(blocks[:, 0] & (2 << mode) - 1 == 1 << mode) > 0.5
    assert psnr(made.pixels("base_color"), pixels) > 40
    # A wrong partition or anchor would scramble its blocks, and the mean would hide so few.
    errors = (made.pixels("base_color") - pixels).reshape(32, 4, 32, 4, 4) ** 2
    assert np.sum(errors.mean(axis=(1, 3, 4)) > 100) < 4


def test_flat_colours_keep_their_extremes(tmp_path):
    colors = np.uint8([[[0, 0, 0], [255, 255, 255], [255, 128, 0], [0, 0, 255]]]).repeat(4, 0).repeat(4, 1)
    errors = np.abs(Generated(tmp_path, {"a_color.png": colors}).pixels("base_color")[..., :3] - colors)
    assert errors.max() <= 1 and not errors[colors != 128].any()


def test_mips_average_light_and_keep_normals_unit(tmp_path):
    checker = np.indices((8, 8)).sum(axis=0) % 2
    normals = np.uint8([[128, 128, 255], [255, 128, 128]])[checker]
    made = Generated(tmp_path, {"a_color.png": np.uint8(255 * checker), "a_rough.png": np.uint8(255 * checker),
                                "a_nor_gl.png": normals})
    for level in 1, 3:
        assert np.abs(made.levels("base_color")[level][..., :3] - 187.5).max() < 2  # sRGB of one half
        assert np.abs(made.levels("metallic_roughness")[level][..., 1] - 127.5).max() < 2
        assert np.abs(made.levels("normal")[level][..., 0] - 127.5 * (1 + 0.5 ** 0.5)).max() < 2


@pytest.mark.parametrize("width, height", [(1, 1), (13, 7), (2, 37)])
def test_any_size_has_every_level_and_keeps_its_mean(tmp_path, width, height):
    ramp = np.uint8(np.add.outer(np.arange(height), np.arange(width)) ** 1.4 + 20)
    made = Generated(tmp_path, {"a_color.png": ramp, "a_ao.png": ramp, "a_disp.png": ramp})
    shapes = [(max(height >> i, 1), max(width >> i, 1)) for i in range(max(width, height).bit_length())]
    for stem in "base_color", "occlusion", "displacement":
        assert [level.shape[:2] for level in made.levels(stem)] == shapes
    assert psnr(made.pixels("base_color")[..., 0], ramp) > 40
    assert abs(made.levels("displacement")[-1].item() - ramp.mean()) < 0.6


def test_maps_of_different_sizes_are_packed_at_the_largest(tmp_path):
    def wave(count):
        return np.uint8(np.round(128 + 100 * np.sin((np.arange(count) + 0.5) * 2 * np.pi / count)))[None]

    made = Generated(tmp_path, {"a_rough.png": flat(90, 64, 10), "a_ao.png": wave(16), "a_color.png": flat(9, 3, 3)})
    packed = made.pixels("metallic_roughness")
    assert packed.shape == (10, 64, 4) and made.pixels("base_color").shape == (3, 3, 4)
    assert np.abs(packed[..., 0] - wave(64)).max() <= 5 and np.abs(packed[..., 1] - 90).max() <= 1
    assert made.fields["metallic"] == 0


def test_occlusion_alone_is_bc4(tmp_path):
    made = Generated(tmp_path, {"a_ao.png": smooth_noise(1)})
    assert format_of(made.file("occlusion")) == b"ATI1" and "metallic_roughness_map" not in made.fields
    assert psnr(made.pixels("occlusion"), smooth_noise(1)) > 40


@pytest.mark.parametrize("files, expected", [
    ({"a_gloss.png": flat(55)}, (255, 200, 0)),
    ({"a_gloss.png": flat(55), "a_rough.png": flat(30)}, (255, 30, 0)),
    ({"a_metallic.png": flat(255)}, (255, 255, 255)),
    ({"a_arm_1k.png": flat((10, 20, 30))}, (10, 20, 30)),
    ({"a_arm_1k.png": flat((10, 20, 30)), "a_rough_1k.png": flat(99)}, (10, 99, 30)),
    ({"a_metallicRoughness.png": flat((10, 20, 30))}, (255, 20, 30))])
def test_channels_come_from_the_best_source(tmp_path, files, expected):
    made = Generated(tmp_path, files)
    assert np.abs(made.pixels("metallic_roughness")[..., :3] - expected).max() <= 1
    assert made.fields["metallic"] == (expected[2] > 0)
    assert ("occlusion_map" in made.fields) == (expected[0] < 255)


@pytest.mark.parametrize("files", [
    {"a_NormalDX.png": turned_over(opengl_normals())},
    {"a_nor_dx_2k.png": flat((128, 128, 255)), "a_nor_gl_2k.png": opengl_normals()},
    {"a_Normal.png": flat((128, 128, 255)), "a_Normal_DirectX.png": turned_over(opengl_normals())},
    {"a_Normal.png": opengl_normals()}])
def test_normals_come_out_as_opengl(tmp_path, files):
    made = Generated(tmp_path, files)
    assert psnr(made.pixels("normal")[..., :2], opengl_normals()[..., :2]) > 40
    assert "DirectX" not in made.said


def test_an_unmarked_directx_map_is_pointed_out(tmp_path):
    said = Generated(tmp_path, {"a_Normal.png": turned_over(opengl_normals())}).said
    assert "a_Normal.png" in said and "DirectX" in said


def test_a_cut_out_is_masked_and_hidden_colour_stays_out_of_its_mips(tmp_path):
    stripes = np.indices((8, 8))[1] % 2
    made = Generated(tmp_path, {"a_Color.png": np.uint8([[255, 0, 0], [0, 200, 0]])[stripes],
                                "a_Opacity.png": np.uint8(255 * stripes)})
    assert made.fields["alpha_mode"] == "mask"
    assert np.abs(made.pixels("base_color")[..., 3] - 255 * stripes).max() <= 1
    assert np.abs(made.levels("base_color")[1] - (0, 200, 0, 128)).max() <= 4


@pytest.mark.parametrize("files, mode, alpha", [
    ({"a_opacity.png": flat(100)}, "blend", 100),
    ({"a_opacity.png": flat((255, 255, 255, 100))}, "blend", 100),
    ({"a_color.png": flat((1, 2, 3, 100))}, "blend", 100),
    ({"a_color.png": flat(7, 4, 4), "a_opacity.png": flat(255)}, "opaque", 255)])
def test_alpha_mode_follows_the_opacity(tmp_path, files, mode, alpha):
    made = Generated(tmp_path, files)
    assert made.fields["alpha_mode"] == mode and np.abs(made.pixels("base_color")[..., 3] - alpha).max() <= 1


def test_displacement_keeps_16_bits(tmp_path):
    heights = np.random.default_rng(1).integers(0, 65536, (6, 10), np.uint16)
    file = Generated(tmp_path, {"a_Height.png": heights}).file("displacement")
    assert Image.open(io.BytesIO(file)).size == (10, 6)
    # Pillow takes all luminance for 8 bits.
    assert struct.unpack_from("<4I", file, 80) == (0x20000, 0, 16, 0xffff)
    assert (np.frombuffer(file, "<u2", 60, 128) == heights.ravel()).all()


def test_float_images_are_linear(tmp_path):
    half = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n" + bytes([128, 128, 128, 128] * 4)
    made = Generated(tmp_path, {"a_diff.hdr": half, "a_rough.hdr": half})
    assert np.abs(made.pixels("base_color")[..., :3] - 187.5).max() < 2
    assert np.abs(made.pixels("metallic_roughness")[..., 1] - 127.5).max() < 2
