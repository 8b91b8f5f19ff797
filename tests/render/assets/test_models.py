"""Pictures of small glTF models, against their geometry."""

import base64
import io
import zipfile

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core, srgb_decode
from support.models import CORNERS, UVS, Model
from support.scenes import changed, direct_only, render, scene
from support.service import problem

FLAT = {"position": [0, 0, 5], "target": [0, 0, 0], "orthographic_height": 4}
X, Y = 2 * np.array(np.meshgrid(np.linspace(-1, 1, 129)[1::2], np.linspace(1, -1, 129)[1::2]))
TEXELS = np.array([[[255, 0, 0], [0, 200, 0]], [[0, 0, 150], [100, 100, 100]]])
NEAREST, CLAMP, MIRROR, REPEAT = 9728, 33071, 33648, 10497
QUARTER_TURN = [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]


def showing(file, camera=FLAT, **fields):
    data = file.glb() if isinstance(file, Model) else file
    asset = data if isinstance(data, str) else "data:;base64," + base64.b64encode(data).decode()
    return direct_only(scene({"m": {"shape": "model", "asset": asset, **fields}}, camera, size=(64, 64)))


def outline(daemon, request):
    return render(daemon, request, "object_id")["object_id"][..., 0] > 0


def rectangle(left, right, bottom, top):
    return (X > left) & (X < right) & (Y > bottom) & (Y < top)


def test_nodes_compose_from_the_root_down(daemon):
    model = Model()
    child = model.add("nodes", mesh=model.square(), translation=[1, 0, 0], scale=[0.5, 0.25, 1])
    model.add("nodes", children=[child], rotation=QUARTER_TURN, translation=[-1, 0, 0.5])
    request = showing(model)
    assert_region(outline(daemon, request), rectangle(-1.25, -0.75, 0.5, 1.5))
    inside = core(rectangle(-1.25, -0.75, 0.5, 1.5))
    assert_close(render(daemon, request, "position")["position"][inside][:, 2], 0.5, tolerance=0.002)


@pytest.mark.parametrize("double_sided", [False, True])
def test_a_mirrored_front_stays_a_front_and_a_back_shows_only_if_double_sided(daemon, double_sided):
    model = Model()
    mesh = model.square({"doubleSided": double_sided})
    model.add("nodes", mesh=mesh, translation=[-1, 0, 0], scale=[-0.5, 0.5, 1])
    model.add("nodes", mesh=mesh, translation=[1, 0, 0], scale=[0.5, 0.5, -1])
    expected = rectangle(-1.5, -0.5, -0.5, 0.5) | (rectangle(0.5, 1.5, -0.5, 0.5) & double_sided)
    assert_region(outline(daemon, showing(model)), expected)


def test_instances_are_placed_inside_their_node(daemon):
    model = Model()
    attributes = {"TRANSLATION": model.accessor([[-2, 0, 0], [2, 2, 0]]),
                  "SCALE": model.accessor([[1, 1, 1], [0.5, 1, 1]])}
    model.add("nodes", mesh=model.square(), scale=[0.5] * 3,
              extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    assert_region(outline(daemon, showing(model)), rectangle(-1.5, -0.5, -0.5, 0.5) | rectangle(0.75, 1.25, 0.5, 1.5))


def sliding():
    model = Model()
    model.animation(model.add("nodes", mesh=model.square()), "translation", [0, 2], [[0, 0, 0], [2, 0, 0]])
    return model, (-0.5, 1.5, -1, 1)


def morphing():
    model = Model()
    mesh = model.square(targets=[{"POSITION": model.accessor((CORNERS > 0) * [2, 0, 0])}])
    model.animation(model.add("nodes", mesh=mesh), "weights", [0, 2], [0, 1])
    return model, (-1, 1.5, -1, 1)


def skinned():
    """The right edge follows the second joint. The mesh's own node is elsewhere, which must not matter."""
    model = Model()
    joints = [model.add("nodes"), model.add("nodes")]
    mesh = model.square(attributes={"JOINTS_0": model.accessor([[0, 1, 0, 0]] * 4, "uint8"),
                                    "WEIGHTS_0": model.accessor(np.eye(4)[[0, 1, 1, 0]])})
    model.add("nodes", mesh=mesh, skin=model.add("skins", joints=joints), translation=[0, 9, 0])
    model.animation(joints[1], "translation", [0, 2], [[0, 0, 0], [2, 0, 0]])
    return model, (-1, 1.5, -1, 1)


@pytest.mark.parametrize("make", [sliding, morphing, skinned])
def test_an_animation_is_posed_at_the_time_and_loops(daemon, make):
    model, edges = make()
    request = showing(model, animation="#0")
    for time, expected in ((0.5, edges), (0, (-1, 1, -1, 1)), (4.5, edges)):
        assert_region(outline(daemon, changed(request, {"/scene/time": time})), rectangle(*expected))


def assert_texels(daemon, model, columns, rows):
    """The square shows these texels of TEXELS, away from where they meet."""
    seen = render(daemon, showing(model), "albedo")["albedo"]
    cells = (2 * rows + columns).astype(int)
    for cell in np.unique(cells[rectangle(-1, 1, -1, 1)]):
        inside = core((cells == cell) & rectangle(-1, 1, -1, 1))
        assert_close(seen[inside], srgb_decode(TEXELS.reshape(4, 3)[cell] / 255), tolerance=0.01)


def textured(model, attributes=None, sampler=None, format="PNG", **info):
    info["index"] = model.texture(TEXELS, format, magFilter=NEAREST, **(sampler or {}))
    model.add("nodes", mesh=model.square({"pbrMetallicRoughness": {"baseColorTexture": info}}, attributes))
    return model


@pytest.mark.parametrize("format", ["PNG", "WEBP"])
def test_a_texture_stands_upright(daemon, format):
    assert_texels(daemon, textured(Model(), format=format), X > 0, Y < 0)


@pytest.mark.parametrize("wrap, columns", [(REPEAT, [0, 1, 0, 1]), (CLAMP, [0, 1, 1, 1]), (MIRROR, [0, 1, 1, 0])])
def test_a_sampler_wraps_a_transformed_texture(daemon, wrap, columns):
    model = textured(Model(), sampler={"wrapS": wrap}, extensions={"KHR_texture_transform": {"scale": [2, 1]}})
    assert_texels(daemon, model, np.take(columns, (2 * X + 2).astype(int), mode="clip"), Y < 0)


@pytest.mark.parametrize("number", [1, 3])
def test_a_map_may_use_another_uv_set(daemon, number):
    model = Model()
    textured(model, {f"TEXCOORD_{number}": model.accessor(UVS[:, ::-1])}, texCoord=number)
    assert_texels(daemon, model, Y < 0, X > 0)


def test_vertex_colours_multiply_the_base_colour(daemon):
    model = Model()
    material = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.25, 1]}}
    model.add("nodes", mesh=model.square(material, {"COLOR_0": model.accessor((CORNERS + [1, 1, 2]) / 2)}))
    inside = core(rectangle(-1, 1, -1, 1))
    expected = np.dstack([(X + 1) / 2, (Y + 1) / 4, 0.25 + 0 * X])
    assert_close(render(daemon, showing(model), "albedo")["albedo"][inside], expected[inside], tolerance=0.01)


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_normal_map_leans_right_and_up_with_or_without_tangents(daemon, given, mirror):
    model, texel = Model(), np.array([190, 160, 234])
    attributes = {"NORMAL": model.accessor([[0, 0, 1]] * 4)}
    if given:
        attributes["TANGENT"] = model.accessor([[1, 0, 0, 1]] * 4)
    model.add("nodes", mesh=model.square({"normalTexture": {"index": model.texture([[texel]])}}, attributes),
              scale=[mirror, 1, 1])
    seen = render(daemon, showing(model), "normal")["normal"][core(rectangle(-1, 1, -1, 1))]
    assert_close(seen, optics.unit(texel / 127.5 - 1) * [mirror, 1, 1], tolerance=0.01)


def test_a_camera_looks_down_its_nodes_minus_z(daemon):
    model = Model()
    model.add("nodes", mesh=model.square())
    camera = model.add("cameras", name="eye", type="perspective", perspective={"yfov": np.pi / 2, "znear": 0.1})
    model.add("nodes", camera=camera, translation=[1, 0, 2], rotation=QUARTER_TURN)
    # The view spans 4 m at the square, and its up is -X.
    assert_region(outline(daemon, showing(model, {"name": "eye"})), rectangle(-1, 1, 0, 2))


def test_a_light_shines_down_its_nodes_minus_z(daemon):
    model = Model()
    matte = {"pbrMetallicRoughness": {"metallicFactor": 0},
             "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}
    model.add("nodes", mesh=model.square(matte))
    sun = {"type": "directional", "intensity": np.pi, "color": [1, 0.5, 0.25]}
    model.document["extensions"] = {"KHR_lights_punctual": {"lights": [sun]}}
    model.add("nodes", rotation=[0, 0.5, 0, 0.75 ** 0.5], extensions={"KHR_lights_punctual": {"light": 0}})
    seen = render(daemon, changed(showing(model), {"/shading_environment/exposure": 0}))["color"]
    assert_close(seen[core(rectangle(-1, 1, -1, 1))], np.multiply(sun["color"], np.cos(np.pi / 3)), rel=0.02)


def test_a_gltf_finds_its_buffer_in_the_library_or_in_its_zip(daemon):
    model, packed = textured(Model()), io.BytesIO()
    files = {"my model/scene.gltf": model.gltf(uri="data/caf%C3%A9%201.bin"), "my model/data/café 1.bin": model.binary}
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            (daemon.library / name).parent.mkdir(exist_ok=True)
            (daemon.library / name).write_bytes(content)
    assert_texels(daemon, "my model/scene.gltf", X > 0, Y < 0)
    assert_texels(daemon, packed.getvalue(), X > 0, Y < 0)


def test_an_unknown_extension_is_a_warning_or_if_required_an_error(daemon):
    model = textured(Model())
    model.document["extensionsUsed"] = ["ACME_fur"]
    assert "ACME_fur" in str(render(daemon, showing(model), "albedo").stats["warnings"])
    model.document["extensionsRequired"] = ["ACME_fur"]
    assert "ACME_fur" in problem(daemon.post("/v1/render", showing(model)), 422)["detail"]


def test_a_truncated_file_is_named(daemon):
    (daemon.library / "cut.glb").write_bytes(textured(Model()).glb()[:-40])
    detail = problem(daemon.post("/v1/render", showing("cut.glb")), 422)["detail"]
    assert "cut.glb" in detail and "truncated" in detail
