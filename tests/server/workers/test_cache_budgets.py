"""What a worker keeps between requests: how much, and who owns it."""

import os
import subprocess

import pytest

from support.daemon import ROOT, Daemon
from support.oversized import black_png, data_uri, textured
from support.scenes import changed, direct_only, send
from support.service import metrics

MIB = 1 << 20
NVIDIA = "GL_NVX_gpu_memory_info", 0x9049, "{}"
AMD = "GL_ATI_meminfo", 0x87FC, "{}, 1, 2, 3"
SILENT = "GL_no_memory_info", 0xFFFFFF, "{}"


def gpu_daemon(folder, driver, mebibytes, limits):
    extension, query, values = driver
    real = os.path.realpath(subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip())
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DEXTENSION="{extension}"', f"-DQUERY={query}",
                    "-DVALUES=" + values.format(mebibytes << 10), f'-DREAL_EGL="{real}"',
                    ROOT / "tests/drivers/video_memory_egl.c", "-o", folder / "libEGL.so.1"], check=True)
    return Daemon("--devices", 0, "--limit", limits, env={"LD_LIBRARY_PATH": str(folder)})


def mapped(number):
    """Its map takes 4 MiB decoded, and 5.3 MiB on the device."""
    return changed(textured(data_uri(black_png(1024, 1024 + number))), {"/output/images": ["albedo"]})


def keeps_all(daemon, count=8):
    for number in range(count):
        send(daemon, mapped(number))
    return send(daemon, mapped(0)).passes["maps"]["cached"]


@pytest.mark.parametrize("driver, mebibytes, limits, kept", [
    (NVIDIA, 80_000, "", True), (AMD, 80_000, "", True), (NVIDIA, 64, "", False), (SILENT, 80_000, "", False),
    (NVIDIA, 1000, ",gpu_cache_percent=2", False)])
def test_a_gpu_s_cache_is_sized_by_its_own_memory(tmp_path, driver, mebibytes, limits, kept):
    """Eight maps need over 42 MiB: more than `cache_bytes`, half of 64 MiB or a fiftieth of 1000."""
    with gpu_daemon(tmp_path, driver, mebibytes, f"cache_bytes={32 * MIB}" + limits) as daemon:
        assert keeps_all(daemon) == kept


def test_maps_larger_than_the_cache_are_not_made_again():
    with Daemon("--limit", f"cache_bytes={16 * MIB}") as daemon:
        request = changed(textured(data_uri(black_png(2048, 2048))), {"/output/images": ["albedo"]})
        first = send(daemon, request)
        for _ in range(2):
            again = send(daemon, request)
            assert again.passes["maps"]["cached"] and again.passes["meshes"]["cached"] and again.files == first.files
        assert metrics(daemon)['glisk_cache_bytes{device="0"}'] > (16 + 21) * MIB  # decoded, and with its mipmaps
        send(daemon, mapped(0))
        assert metrics(daemon)['glisk_cache_bytes{device="0"}'] < 24 * MIB


def test_a_cache_of_no_bytes_keeps_nothing():
    with Daemon("--limit", "cache_bytes=0") as daemon:
        assert not keeps_all(daemon, 1)
        assert metrics(daemon)['glisk_cache_bytes{device="0"}'] == 0


def test_every_gl_object_has_an_owner_after_entries_are_dropped_and_requests_fail():
    with Daemon("--limit", f"cache_bytes={32 * MIB}") as daemon:
        assert not keeps_all(daemon)
        assert daemon.post("/v1/render", textured(data_uri(b"no picture"))).status == 422
        for cache in (False, True):
            send(daemon, changed(direct_only(textured(data_uri(black_png(4, 4)))),
                                 {"/output/cache": cache, "/output/samples": 1}))
            samples = metrics(daemon)
            assert samples['glisk_gl_objects{device="0"}'] > 0 and samples['glisk_gl_objects_uncached{device="0"}'] == 0
