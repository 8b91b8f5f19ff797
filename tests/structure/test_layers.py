"""The shape of the source tree: which folder may include which, how large a folder may grow, and who sees GL or the
pipeline's job. It reads the sources, and builds nothing."""

import collections
import fnmatch
import graphlib
import pathlib
import re

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
MOST_MODULES = 20
MOST_JOB_FUNCTIONS = 30

# Lowest first. A folder may include its own layer, as long as that makes no circle, and the layers before it. Where
# two patterns match a folder, the one without a * counts.
LAYERS = [
    ["include/glisk", "shaders/tables"],
    ["renderer/base", "shaders/lib"],
    ["renderer/request"],
    ["renderer/assets", "renderer/assets/*"],
    ["renderer/score", "renderer/sweep"],
    ["renderer/scene", "renderer/scene/*"],
    ["renderer/gpu", "shaders/gpu"],
    ["renderer/gpu_scene", "shaders/gpu_scene"],
    ["shaders/lighting"],
    ["renderer/resources", "shaders/resources"],
    ["renderer/techniques/*", "shaders/*"],
    ["renderer/pipeline"],
    ["server/common"],
    ["server/http", "server/workers"],
    ["server/check", "server/options", "server/sweep"],
    ["server/api", "server/client", "server/report"],
    ["server/cli"],
]

SOURCE_SUFFIXES = {".c", ".cpp", ".h", ".glsl", ".comp", ".vert", ".frag"}
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.M)
COMMENT_OR_STRING = re.compile(r'''/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\])'|"(?:\\.|[^"\\\n])*"''', re.S)
GL = re.compile(r"<glad/|\b(?:e?gl[A-Z]\w*\(|E?GL_[A-Z]|E?GL(?:u?int|enum|sizei|float|Display|Context)\b)")
JOB_FUNCTION = re.compile(r"^\w[^;{}()=]*?(\w+)\([^;{}]*\bjob \*[^;{}]*\)\s*\{", re.M)


def files_under(tops, suffixes):
    return sorted(path.relative_to(ROOT) for top in tops for path in (ROOT / top).rglob("*") if path.suffix in suffixes)


SOURCES = {path: (ROOT / path).read_text()
           for path in files_under(["include", "renderer", "server", "shaders"], SOURCE_SUFFIXES)}


def layer_of(folder):
    """None for a folder that LAYERS does not name."""
    matches = [("*" in pattern, layer) for layer, patterns in enumerate(LAYERS) for pattern in patterns
               if fnmatch.fnmatch(str(folder), pattern)]
    return min(matches)[1] if matches else None


def code_of(path):
    return COMMENT_OR_STRING.sub(" ", SOURCES[path])


@pytest.fixture(scope="module")
def includes():
    """Each (file, included file) of two folders, found as the compiler or the shader loader finds it."""
    pairs = []
    for path, text in SOURCES.items():
        roots = ["shaders"] if path.parts[0] == "shaders" else ["include", "renderer", "shaders", "server"]
        for name in INCLUDE.findall(text):
            found = [each for root in [path.parent, *roots] if (each := pathlib.Path(root, name)) in SOURCES]
            assert found, f'{path} includes "{name}", which is no source file'
            if found[0].parent != path.parent:
                pairs.append((path, found[0]))
    assert pairs
    return pairs


def test_every_folder_has_a_layer():
    assert {str(path.parent) for path in SOURCES if layer_of(path.parent) is None} == set()


def test_no_file_includes_a_higher_layer(includes):
    assert [f"{path} -> {other}" for path, other in includes if layer_of(other.parent) > layer_of(path.parent)] == []


def test_folders_form_no_circle(includes):
    order = graphlib.TopologicalSorter()
    for path, other in includes:
        order.add(str(path.parent), str(other.parent))
    try:
        order.prepare()
    except graphlib.CycleError as error:
        pytest.fail(" -> ".join(reversed(error.args[1])))


def test_no_technique_includes_another(includes):
    assert [f"{path} -> {other}" for path, other in includes
            if path.parts[:2] == other.parts[:2] == ("renderer", "techniques")
            and path.parts[2] != other.parts[2]] == []


def test_no_folder_has_too_many_modules():
    """Files that differ only in their suffix, such as a .c and its .h, are one module."""
    modules = collections.defaultdict(set)
    for path in files_under(["include", "renderer", "server", "shaders", "tests"], SOURCE_SUFFIXES | {".js", ".py"}):
        if "node_modules" not in path.parts:
            modules[str(path.parent)].add(path.stem)
    assert {folder: len(names) for folder, names in modules.items() if len(names) > MOST_MODULES} == {}


def test_gl_is_used_only_from_the_gpu_layer_to_the_pipeline():
    users = {path for path in SOURCES if path.parts[0] != "shaders" and GL.search(code_of(path))}
    allowed = range(layer_of("renderer/gpu"), layer_of("renderer/pipeline") + 1)
    assert users
    assert sorted(str(path) for path in users if layer_of(path.parent) not in allowed) == []


def test_few_functions_take_the_job_and_all_are_in_the_pipeline():
    takers = [f"{path}: {name}" for path in SOURCES if path.parts[0] == "renderer"
              for name in JOB_FUNCTION.findall(code_of(path))]
    assert [taker for taker in takers if not taker.startswith("renderer/pipeline/")] == []
    assert 0 < len(takers) <= MOST_JOB_FUNCTIONS, "\n".join(takers)
