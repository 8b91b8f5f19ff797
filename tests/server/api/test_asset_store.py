"""/v1/assets and `glisk assets`: what is accepted stays, and nothing else does."""

import base64
import concurrent.futures
import os
import pathlib
import re
import time

import pytest

from support.daemon import Daemon, Reply, run_glisk, wait_for
from support.service import problem
from support.uploads import asset_id, centre, files_in, png, showing_material, showing_sky, upload

MIB = 1 << 20


def store_daemon(folder, *flags):
    """The store needs no worker, so this does not wait for one."""
    return Daemon("--data-dir", folder, *flags, wait_ready=False)


def stored(folder):
    run = run_glisk("assets", "list", "--data-dir", folder)
    assert run.returncode == 0, run.stderr
    return [line.split()[0] for line in run.stdout.splitlines()]


def unfinished(folder):
    return list(folder.glob("store/incoming/*"))


def file_of(folder, content):
    return folder / "store" / "sha256" / asset_id(content).removeprefix("sha256:")


def send_half(daemon, content, folder):
    """Returns the connection once the first half is in the store's folder."""
    before = set(unfinished(folder))
    connection = daemon.connect()
    connection.putrequest("POST", "/v1/assets")
    connection.putheader("Content-Length", len(content))
    connection.endheaders(content[:len(content) // 2])
    wait_for(lambda: any(path.stat().st_size == len(content) // 2 for path in set(unfinished(folder)) - before), "half")
    return connection


def test_an_upload_comes_back_and_renders(daemon):
    content = png((255, 0, 0)) + b"padding that no other test has"
    path = "/v1/assets/" + asset_id(content)
    problem(daemon.get(path), 404)
    assert daemon.request("HEAD", path).status == 404
    assert upload(daemon, content) == upload(daemon, content)
    reply, head = daemon.get(path), daemon.request("HEAD", path.replace(":", "%3A"))
    assert (reply.body, reply.headers["Content-Type"]) == (content, "application/octet-stream")
    assert (head.status, head.body, int(head.headers["Content-Length"])) == (200, b"", len(content))
    for reference in asset_id(content).upper(), "data:image/png;base64," + base64.b64encode(content).decode():
        assert centre(daemon.post("/v1/render", showing_sky(reference)).body) == (255, 0, 0)


def test_every_absent_asset_is_listed(daemon):
    first, second = asset_id(b"never sent"), asset_id(b"nor this")
    request = showing_material(base_color_map=first, normal_map=second, emissive_map=first, displacement_map="no.png",
                               occlusion_map=upload(daemon, png((9, 9, 9))))
    document = problem(daemon.post("/v1/render", request), 422)
    assert sorted(document["missing"]) == sorted([first, second, "no.png"])
    assert document["pointer"].startswith("/scene/materials/paint/")
    request["scene"]["materials"]["paint"] = {"normal_map": "no.png"}
    request.update(showing_sky("nor.png"))
    assert sorted(problem(daemon.post("/v1/render", request), 422)["missing"]) == ["no.png", "nor.png"]


def test_a_digest_is_verified(daemon):
    digits = asset_id(b"whole").removeprefix("sha256:")
    assert asset_id(b"who") in problem(daemon.post("/v1/assets?sha256=" + digits, b"who"), 422)["detail"]
    problem(daemon.post("/v1/assets?sha256=123", b"who"), 422)
    for name in asset_id(b"who"), asset_id(b"whole"), "../format", "..%2Fformat", "":
        problem(daemon.get("/v1/assets/" + name), 404)
    assert daemon.post("/v1/assets?sha256=" + digits.upper(), b"whole").json() == {"id": asset_id(b"whole")}
    assert daemon.request("DELETE", "/v1/assets/" + asset_id(b"whole")).status == 405
    assert not unfinished(daemon.data_dir)


def test_an_upload_is_streamed_and_has_its_own_limit(tmp_path):
    def peak_bytes():
        status = pathlib.Path(f"/proc/{daemon.process.pid}/status").read_text()
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    with store_daemon(tmp_path, "--limit", f"body_bytes=100,asset_bytes={48 * MIB}") as daemon:
        upload(daemon, b"small")
        before = peak_bytes()
        assert daemon.post("/v1/assets", iter([bytes(MIB)] * 48)).json() == {"id": asset_id(bytes(48 * MIB))}
        assert peak_bytes() - before < 12 * MIB
        assert "asset_bytes" in problem(daemon.post("/v1/assets", iter([bytes(MIB)] * 49)), 413)["detail"]
        problem(daemon.post("/v1/assets", b"", {"Content-Length": 49 * MIB}), 413)
        assert len(stored(tmp_path)) == 2 and not unfinished(tmp_path)


def test_a_kill_leaves_no_partial_asset_and_spares_another_replica(tmp_path):
    lost, slow = os.urandom(MIB), os.urandom(MIB)
    with store_daemon(tmp_path) as doomed, store_daemon(tmp_path) as other:
        kept = upload(doomed, b"accepted")
        cut, going = send_half(doomed, lost, tmp_path), send_half(other, slow, tmp_path)
        doomed.process.kill()
        doomed.expected_status = doomed.process.wait()
        cut.close()
        assert stored(tmp_path) == [kept] and len(unfinished(tmp_path)) == 2
        with store_daemon(tmp_path) as restarted:
            assert len(unfinished(tmp_path)) == 1
            going.send(slow[MIB // 2:])
            assert Reply.read(going).json() == {"id": asset_id(slow)}
            assert restarted.get("/v1/assets/" + kept).body == b"accepted"
            assert restarted.get("/v1/assets/" + asset_id(slow)).body == slow
        send_half(other, lost, tmp_path).close()
        wait_for(lambda: not unfinished(tmp_path), "a hang-up to be cleared away")
        assert stored(tmp_path) == sorted([kept, asset_id(slow)])


def test_replicas_share_one_quota_and_drop_nothing(tmp_path):
    contents = [bytes([number]) * 1000 for number in range(24)]
    with store_daemon(tmp_path, "--limit", "store_bytes=10000") as one, \
            store_daemon(tmp_path, "--limit", "store_bytes=10000") as two, \
            concurrent.futures.ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda daemon, body: daemon.post("/v1/assets", body), [one, two] * 12, contents))
        accepted = [content for content, reply in zip(contents, replies) if reply.status == 200]
        assert sorted(reply.status for reply in replies) == [200] * 10 + [507] * 14
        assert "store_bytes" in problem(one.post("/v1/assets", bytes(5 * MIB)), 507)["detail"]
        assert all(two.get("/v1/assets/" + upload(one, content)).body == content for content in accepted)
        assert run_glisk("assets", "prune", "--data-dir", tmp_path, asset_id(accepted[0])).returncode == 0
        upload(two, b"x" * 1000)
        problem(one.post("/v1/assets", b"y"), 507)
        assert not unfinished(tmp_path)


def test_a_full_store_takes_a_large_asset_that_it_has(tmp_path):
    with store_daemon(tmp_path, "--limit", f"store_bytes={6 * MIB}") as daemon:
        assert upload(daemon, bytes(6 * MIB)) == upload(daemon, bytes(6 * MIB))


def test_a_damaged_asset_is_asked_for_again(daemon):
    content = png((0, 255, 0)) + b"to be damaged"
    request = showing_sky(upload(daemon, content))
    file_of(daemon.data_dir, content).write_bytes(png((0, 0, 255)))
    assert problem(daemon.post("/v1/render", request), 422)["missing"] == [asset_id(content)]
    upload(daemon, content)
    assert centre(daemon.post("/v1/render", request).body) == (0, 255, 0)


def test_prune_removes_only_what_is_chosen(tmp_path):
    def prune(*words):
        return run_glisk("assets", "prune", "--data-dir", tmp_path, *words)

    with store_daemon(tmp_path) as daemon:
        old, used, new = (upload(daemon, content) for content in (b"old", b"used", b"new"))
        for content in b"old", b"used":
            os.utime(file_of(tmp_path, content), (time.time() - 3 * 86400,) * 2)
        daemon.get("/v1/assets/" + used)
    (tmp_path / "store" / "sha256" / "notes.txt").write_text("not an asset")
    before = files_in(tmp_path)
    for words in (), ("--unused-for", "2"), ("--unused-for", "0d"), ("--all", old), (old, "sha256:12"), ("",):
        assert prune(*words).returncode == 2
    assert prune(asset_id(b"absent")).returncode == 1
    assert prune("--unused-for", "4d").stdout == ""
    assert prune("--unused-for", "2d", "--dry-run").stdout.split()[:2] == [old, "3"]
    assert files_in(tmp_path) == before
    assert prune("--unused-for", "2d").returncode == 0 and stored(tmp_path) == sorted([used, new])
    assert prune("--all").returncode == 0 and stored(tmp_path) == []
    assert (tmp_path / "store" / "sha256" / "notes.txt").exists()
    assert run_glisk("assets", "list", "--data-dir", tmp_path / "typo").returncode == 1


def test_another_format_is_left_alone(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "format").write_text("glisk asset store 2\n")
    for command in ("serve", "--port", "0"), ("assets", "prune", "--all"):
        run = run_glisk(*command, "--data-dir", tmp_path)
        assert run.returncode == 1 and "format" in run.stderr
    assert list(files_in(tmp_path)) == ["store/format"]


def test_the_default_store_is_private_and_made_at_the_first_upload(tmp_path):
    with Daemon(env={"XDG_DATA_HOME": "", "HOME": str(tmp_path)}, wait_ready=False) as daemon:
        folder = tmp_path / ".local" / "share" / "glisk"
        assert not folder.exists()
        assert [upload(daemon, b"kept")] == stored(folder)
        assert folder.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("home", ["", "file"])
def test_an_unusable_default_costs_only_uploads(tmp_path, home):
    (tmp_path / "file").touch()
    with Daemon(env={"XDG_DATA_HOME": "", "HOME": home and str(tmp_path / home)}, wait_ready=False) as daemon:
        assert "--data-dir" in problem(daemon.post("/v1/assets", b"x"), 507)["detail"]
        assert daemon.get("/healthz").status == 200
