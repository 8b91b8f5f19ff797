"""Device faults, brought about by faulty_egl.c in front of the real driver."""

import os
import subprocess

from support.daemon import ROOT, Daemon


def frail_daemon(folder, *flags):
    """A daemon whose worker has a fault while the file FAULT-PID exists in `folder`, and a GPU for each gpu-X."""
    real = subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip()
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DFAULTS="{folder}"', f'-DREAL_EGL="{os.path.realpath(real)}"',
                    ROOT / "tests/drivers/faulty_egl.c", "-o", folder / "libEGL.so.1"], check=True)
    return Daemon("--devices", 0, *flags, env={"LD_LIBRARY_PATH": str(folder)})
