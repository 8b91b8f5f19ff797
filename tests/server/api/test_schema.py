"""The JSON Schema, as an independent validator reads it, agrees with the parser on seeded random requests."""

import random
import re

import jsonschema
import pytest

from support.every_field import SCENES, lookup, pointers, read_fields, read_schema
from support.scenes import changed

ODD = [None, True, "", "x", "#80ff00", "#80ff0", "#80ff0080", "a\nb", [], {}, {"x": 1}, ["color"], ["color", "color"],
       {"depth": "exr"}, {"depth": "gif"}, 0, 1, -1, 0.5, 2.0, 1e30]
# Rules that JSON Schema cannot state: limits, names that must exist, and numbers that must fit each other.
BEYOND_SCHEMA = re.compile(r"the limit|unknown (material|object)|no (material|object)|needs \d|is above|be above|"
                           r"the mesh has|same point|casts no shadows|the matrix's")
# The parser reads `output` last, and `repeat` last in it. So a refusal there passes all else, and nothing is rendered.
LAST = "/output/repeat"


def draw_value(rng, forms):
    """Mostly at or just past an edge of what the field takes."""
    forms = forms + [form["items"] for form in forms if "items" in form]
    ends = [form[end] + step for form in forms for end in ("minimum", "maximum") if end in form for step in (-1, 0, 1)]
    words = [word for form in forms for word in form.get("enum", [])]
    kind = rng.random()
    if kind < 0.3 or not ends + words:
        return rng.choice(ODD + [True, False] * 5)
    value = rng.choice(ends + words + [0, 1])
    return value if kind < 0.6 else [value] * rng.choice([1, 2, 3, 3, 3, 4, 5])


def pruned(request, pointer):
    """Keeps only the object, light, probe or screen on the way to `pointer`, since the validator is slow."""
    keys = pointer.split("/")
    kept = {"/scene/camera": {}}
    for name in ("objects", "lights", "probes", "screens", "materials"):
        items = request["scene"].get(name, {})
        kept[f"/scene/{name}"] = {key: {field: value for field, value in item.items() if field != "material"}
                                  for key, item in items.items() if keys[2:4] == [name, key]}
    return changed(request, kept)


def draw_request(rng, table):
    pattern = rng.choice([pattern for pattern in table if pattern != LAST])
    base, pointer = rng.choice([(base, pointer) for base in SCENES for pointer in pointers(pattern, base)])
    request = changed(pruned(base, pointer), {pointer: draw_value(rng, table[pattern])})
    owner = lookup(request, pointer.rsplit("/", 1)[0])
    if rng.random() < 0.2:
        del owner[rng.choice(list(owner))]
    return request


def test_the_schema_is_one():
    jsonschema.Draft202012Validator.check_schema(read_schema())


@pytest.mark.parametrize("seed", range(2))
def test_the_schema_and_the_parser_agree(daemon, seed):
    rng, table, validator = random.Random(seed), read_fields(), jsonschema.Draft202012Validator(read_schema())
    verdicts, faults = [], []
    for _ in range(400):
        request = draw_request(rng, table)
        problem = daemon.post("/v1/render", changed(request, {LAST: 0})).json()
        taken, fault = problem["pointer"] == LAST, next(validator.iter_errors(request), None)
        if taken and fault:
            faults.append(f"only the parser takes {fault.instance!r} at {list(fault.path)}")
        elif not taken and not fault and not BEYOND_SCHEMA.search(problem["detail"]):
            faults.append(f"only the schema takes {problem['pointer']}: {problem['detail']}")
        verdicts.append(taken)
    assert not faults, "\n".join(faults)
    assert 0.15 < sum(verdicts) / len(verdicts) < 0.85
