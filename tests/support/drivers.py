"""Stand-ins for a GPU's driver. `pytest --driver NAME` runs every test on one."""

import functools
import os
import subprocess
import tempfile

from support.daemon import BINARY, ROOT

_FOLDER = tempfile.TemporaryDirectory(prefix="glisk-test-")


@functools.cache
def strict():
    """llvmpipe behind tests/drivers/strict_egl.cpp, which says what it does not forgive."""
    real = subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip()
    libraries = subprocess.check_output(["pkg-config", "--libs", "glslang"], text=True).split()
    subprocess.run(["g++", "-std=c++17", "-shared", "-fPIC", f'-DREAL_EGL="{os.path.realpath(real)}"',
                    "-isystem", BINARY.parent / "glad/include", ROOT / "tests/drivers/strict_egl.cpp",
                    "-lglslang-default-resource-limits", *libraries, "-o", f"{_FOLDER.name}/libEGL.so.1"], check=True)
    return {"LD_LIBRARY_PATH": _FOLDER.name}


def zink():
    """Another OpenGL driver, which goes through SPIR-V to lavapipe. With the inlining of uniforms, which it does only
    on a CPU, Mesa 22.3's gives pictures that depend on the requests before."""
    return {"GALLIUM_DRIVER": "zink", "LIBGL_ALWAYS_SOFTWARE": "1", "ZINK_INLINE_UNIFORMS": "false",
            "XDG_RUNTIME_DIR": _FOLDER.name}


ENVIRONMENTS = {"strict": strict, "zink": zink}


def counting(folder):
    """llvmpipe behind tests/drivers/counting_egl.c, which lists waits and new objects in `folder`/events."""
    real = subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip()
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DREAL_EGL="{os.path.realpath(real)}"', f'-DEVENTS="{folder}/events"',
                    "-isystem", BINARY.parent / "glad/include", ROOT / "tests/drivers/counting_egl.c",
                    "-o", folder / "libEGL.so.1"], check=True)
    return {"LD_LIBRARY_PATH": str(folder)}
