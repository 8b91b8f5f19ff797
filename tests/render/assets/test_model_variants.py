"""KHR_materials_variants: the request's `variant` chooses a model's materials."""

import numpy as np
import pytest

from support.models import UVS, Model, head_on
from support.scenes import changed, render

NEAREST = 9728
RED, GREEN, BLUE, WHITE = [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]


def paint(color, name="", **pbr):
    return {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0, **pbr}}


def shoes():
    """A red square on the left, which has variants, and a white one on the right."""
    model = Model()
    left = model.square(paint(RED, "leather"), {"TEXCOORD_1": model.accessor(1 - UVS), "TEXCOORD_2": 1})
    model.add("nodes", mesh=left, translation=[-1, 0, 0])
    model.add("nodes", mesh=model.square(paint(WHITE)), translation=[1, 0, 0])
    model.variant("forest", left, paint(GREEN, "suede"))
    stripes = model.texture(255 * np.array([[GREEN, BLUE]]), magFilter=NEAREST)
    for uv_set in (0, 1):
        model.variant(f"striped {uv_set}", left, paint(WHITE, baseColorTexture={"index": stripes, "texCoord": uv_set}))
    model.document["extensionsUsed"] = model.document["extensionsRequired"] = ["KHR_materials_variants"]
    return model


def request_of(model, **fields):
    edits = {f"/scene/objects/m/{name}": value for name, value in fields.items()}
    return changed(model.request(head_on(2), size=(16, 8)), edits)


def colors(daemon, model, **fields):
    """Of the two halves of the left square, and of the right one."""
    return render(daemon, request_of(model, **fields), "albedo")["albedo"][4, [2, 5, 12]]


def refusal(daemon, model, **fields):
    reply = daemon.post("/v1/render", request_of(model, **fields))
    assert reply.status == 422
    return reply.json()


@pytest.mark.parametrize("fields, expected", [
    ({}, [RED, RED]), ({"variant": "forest"}, [GREEN, GREEN]), ({"variant": "#0"}, [GREEN, GREEN]),
    ({"variant": "striped 0"}, [GREEN, BLUE]), ({"variant": "striped 1"}, [BLUE, GREEN]),
    ({"variant": "forest", "materials": {"suede": {"base_color": BLUE}}}, [BLUE, BLUE]),
    ({"variant": "forest", "materials": {"leather": {"base_color": BLUE}}}, [GREEN, GREEN])])
def test_a_variant_changes_only_the_primitives_that_it_maps(daemon, fields, expected):
    assert colors(daemon, shoes(), **fields) == pytest.approx(np.array([*expected, WHITE]), abs=0.01)


def test_two_objects_show_two_variants_of_one_model(daemon):
    request = request_of(shoes(), variant="striped 0", nodes={"#1": {"visible": False}})
    objects = request["scene"]["objects"]
    objects["other"] = {**objects["m"], "variant": "striped 1", "position": [2, 0, 0]}
    albedo = render(daemon, request, "albedo")["albedo"]
    assert albedo[4, [2, 5, 10, 13]] == pytest.approx(np.array([GREEN, BLUE, BLUE, GREEN]), abs=0.01)


def test_inspect_lists_the_variants(daemon):
    answer = daemon.post("/v1/inspect", request_of(shoes())).json()
    assert answer["objects"]["m"]["variants"] == [
        {"key": f"#{index}", "name": name} for index, name in enumerate(["forest", "striped 0", "striped 1"])]
    assert answer["warnings"] == []


def test_an_unknown_variant_is_refused_with_the_nearest(daemon):
    problem = refusal(daemon, shoes(), variant="forrest")
    assert problem["pointer"] == "/scene/objects/m/variant" and 'did you mean "forest"' in problem["detail"]
    plain = Model()
    plain.add("nodes", mesh=plain.square())
    assert "it has none" in refusal(daemon, plain, variant="forest")["detail"]


@pytest.mark.parametrize("member, value", [("material", 9), ("variants", [9])])
def test_a_mapping_out_of_range_is_refused(daemon, member, value):
    model = shoes()
    model.document["meshes"][0]["primitives"][0]["extensions"]["KHR_materials_variants"]["mappings"][1][member] = value
    assert f"KHR_materials_variants/mappings/1/{member}" in refusal(daemon, model)["detail"]


def test_a_variant_that_cannot_be_drawn_harms_no_other(daemon):
    model = shoes()
    damaged = model.add("textures", source=model.add("images", name="torn", bufferView=model.view(b"no picture")))
    model.variant("damaged", 0, paint(WHITE, baseColorTexture={"index": damaged}))
    model.variant("crowded", 0, {**paint(WHITE, baseColorTexture={"index": 0}),
                                 "emissiveTexture": {"index": 0, "texCoord": 1},
                                 "occlusionTexture": {"index": 0, "texCoord": 2}})
    assert colors(daemon, model, variant="forest")[0] == pytest.approx(GREEN, abs=0.01)
    assert "torn" in refusal(daemon, model, variant="damaged")["detail"]
    assert "/materials/6: its maps use more than two UV sets" in refusal(daemon, model, variant="crowded")["detail"]
