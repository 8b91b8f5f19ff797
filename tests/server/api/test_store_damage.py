"""A stored asset whose bytes have changed counts as missing, whichever way it is used."""

import pytest

from support.daemon import Daemon, run_glisk
from support.service import problem
from support.sweep_folders import pictures_in
from support.uploads import asset_id, centre, png, showing_sky, upload, write_files

RED = (255, 0, 0)
DAMAGES = {"flipped": lambda content: content[:-1] + b"?", "cut": lambda content: content[:20],
           "emptied": lambda content: b"", "grown": lambda content: content + b"more"}


def damage(daemon, content, how="flipped"):
    (daemon.data_dir / "store" / "sha256" / asset_id(content).split(":")[1]).write_bytes(DAMAGES[how](content))


@pytest.mark.parametrize("how", DAMAGES)
def test_damage_is_noticed_also_after_a_use_and_an_upload_mends_it(daemon, how):
    content = png(RED) + how.encode()
    name = upload(daemon, content)
    assert daemon.post("/v1/render", showing_sky(name)).status == 200
    damage(daemon, content, how)
    assert daemon.request("HEAD", "/v1/assets/" + name).status == 404
    assert "damaged" in problem(daemon.get("/v1/assets/" + name), 404)["detail"]
    assert problem(daemon.post("/v1/render", showing_sky(name)), 422)["missing"] == [name]
    assert problem(daemon.post("/v1/sweep", {"base": showing_sky(name)}), 422)["missing"] == [name]
    upload(daemon, content)
    assert daemon.get("/v1/assets/" + name).body == content
    assert centre(daemon.post("/v1/render", showing_sky(name)).body) == RED


def test_a_sweep_uploads_again_what_only_a_point_needs(daemon, tmp_path):
    content = png(RED) + b"of one point"
    upload(daemon, content)
    damage(daemon, content)
    sweep = {"base": showing_sky("absent.png"), "grid": {"/shading_environment/global/map": ["sky.png"]}}
    write_files(tmp_path, {"sweep.json": sweep, "sky.png": content})
    assert run_glisk("sweep", "sweep.json", "-o", "out", "--server", daemon.url, cwd=tmp_path).returncode == 0
    assert centre(pictures_in(tmp_path / "out")["0.color.png"]) == RED


def test_a_full_store_does_not_pass_a_damaged_copy_off_as_the_upload():
    content = bytes(6 << 20)
    with Daemon("--limit", f"store_bytes={7 << 20}", wait_ready=False) as daemon:
        name = upload(daemon, content)
        damage(daemon, content)
        problem(daemon.post("/v1/assets", content), 507)
        upload(daemon, content)
        assert daemon.get("/v1/assets/" + name).body == content
