"""`glisk sweep`: its folder, resuming, shards, and work on a daemon."""

import contextlib
import http.server
import json
import os
import pty
import signal
import subprocess
import threading

import pytest

from support.daemon import BINARY, PATIENCE, environment, run_glisk, wait_for
from support.sweep_folders import EXPOSURE, SKY, grey_sky, pictures_in, rows_in
from support.sweeps import front_of
from support.uploads import TRIANGLE, centre, files_in, gltf, png, write_files

FOUR = grey_sky(grid={EXPOSURE: [-1, 0, 1, 2]})
SRGB_OF_FOUR = [71, 99, 137, 188]  # 1/16, 1/8, 1/4 and 1/2


@pytest.fixture
def sweep(daemon, tmp_path):
    """Runs a sweep from tmp_path/job into tmp_path/out, on the shared daemon unless `server` says otherwise."""
    def run(document, *flags, status=0, server=daemon.url, out="out"):
        write_files(tmp_path, {"job/sweep.json": document})
        done = run_glisk("sweep", "job/sweep.json", "-o", out, *flags, *(["--server", server] if server else []),
                         cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done.stderr
    return run


@contextlib.contextmanager
def scripted_server(*answers):
    """Gives each POST the next (status, headers, lines). Yields its URL."""
    left = list(answers)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, headers, lines = left.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write("".join(json.dumps(line) + "\n" for line in lines).encode())
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    assert not left


def stamps(folder):
    return {name: (folder / name).stat().st_ino for name in pictures_in(folder)}


def test_each_point_gets_its_picture_and_its_row(sweep, tmp_path):
    write_files(tmp_path, {"job/target.png": png((137, 137, 137))})
    document = grey_sky(grid=FOUR["grid"], compare="target.png")
    document["base"]["output"].update(width=8, height=8, images=["color", "depth"], format={"depth": "exr"})
    assert "4/4 points" in sweep(document)
    pictures, rows = pictures_in(tmp_path / "out"), rows_in(tmp_path / "out")
    assert set(pictures) == {f"{index}.{name}" for index in range(4) for name in ("color.png", "depth.exr")}
    assert [centre(pictures[f"{index}.color.png"])[0] for index in range(4)] == pytest.approx(SRGB_OF_FOUR, abs=1)
    assert [(row["index"], row[EXPOSURE], row["status"]) for row in rows] == [
        (str(index), str(index - 1), "ok") for index in range(4)]
    assert min(rows, key=lambda row: float(row["flip"])) is rows[2]
    front = front_of([(float(row["cost_ms"]), float(row["flip"])) for row in rows])
    assert [row["pareto"] for row in rows] == [json.dumps(index in front) for index in range(4)]
    assert all(float(row["encode_ms"]) > 0 for row in rows)


def test_files_are_found_from_the_file_that_names_them_here_and_there(sweep, tmp_path):
    base = grey_sky()["base"]
    base["shading_environment"]["global"] = {"map": "sky.png"}
    model = {"/scene/objects/sail": {"shape": "model", "asset": "boat/boat.gltf"}}
    write_files(tmp_path / "job", {"scenes/base.json": base, "scenes/sky.png": png((201, 0, 0)),
                                   "sky.png": png((0, 202, 0)), "ciel é.png": png((0, 0, 203)),
                                   "boat/boat.gltf": gltf("hull.bin"), "boat/hull.bin": TRIANGLE})
    document = {"base": "scenes/base.json", "variants": [{}, {SKY: "sky.png"}, {SKY: "ciel é.png"}, model]}
    sweep(document)
    sweep(document, server=None, out="here")
    pictures = pictures_in(tmp_path / "out")
    assert pictures == pictures_in(tmp_path / "here")
    for index, colour in enumerate([(201, 0, 0), (0, 202, 0), (0, 0, 203)]):
        assert centre(pictures[f"{index}.color.png"]) == pytest.approx(colour, abs=2)
    assert [row[SKY] for row in rows_in(tmp_path / "out")] == ["", "sky.png", "ciel é.png", ""]
    assert "4 done before" in sweep(document, server=None)


def test_a_file_outside_the_folder_is_not_uploaded(sweep, daemon, tmp_path):
    write_files(tmp_path, {"secret.png": png((1, 2, 77)), "base.json": FOUR["base"]})
    stored = files_in(daemon.data_dir)
    document = grey_sky(random={"count": 1, "values": {SKY: {"choice": ["../secret.png"]}}})
    del document["base"]["shading_environment"]["global"]
    assert "--upload-from" in sweep(document, status=1)
    assert "--upload-from" in sweep({"base": "../base.json"}, status=1, out="other")
    assert files_in(daemon.data_dir) == stored
    sweep(document, "--upload-from", ".")


def test_a_second_run_does_only_what_is_missing(sweep, tmp_path):
    out = tmp_path / "out"
    write_files(tmp_path / "job", {"a.png": png((9, 9, 9))})
    document = grey_sky(grid={SKY: ["a.png", "a.png", "a.png", "late.png"]})
    del document["base"]["shading_environment"]["global"]
    assert "point 3 failed" in sweep(document, status=1)
    assert "late.png" in rows_in(out)[3]["error"]
    before, whole = stamps(out), pictures_in(out)
    (out / "1.color.png").unlink()
    (out / "2.color.png").write_bytes(whole["2.color.png"][:20])
    write_files(tmp_path / "job", {"late.png": png((9, 9, 9))})
    assert "1 done before, 3 to do" in sweep(document)
    assert stamps(out)["0.color.png"] == before["0.color.png"]
    assert pictures_in(out) == {**whole, "3.color.png": whole["0.color.png"]}
    assert [row["status"] for row in rows_in(out)] == ["ok"] * 4


def test_a_folder_belongs_to_one_sweep_and_its_assets(sweep, tmp_path):
    write_files(tmp_path / "job", {"a.png": png((9, 9, 9))})
    document = grey_sky(grid={EXPOSURE: [0, 1]}, variants=[{"/shading_environment/global": {"map": "a.png"}}])
    sweep(document)
    respelled = json.dumps(document, sort_keys=True, indent=3).replace("0.125", "1.25e-1").replace("\n", "\r\n")
    assert "2 done before, 0 to do" in sweep(b"\xef\xbb\xbf" + respelled.encode())
    before = files_in(tmp_path / "out")
    assert "another sweep" in sweep({**document, "grid": {EXPOSURE: [1, 0]}}, status=1)
    write_files(tmp_path / "job", {"a.png": png((9, 9, 10))})
    assert "other assets" in sweep(document, status=1)
    assert files_in(tmp_path / "out") == before
    write_files(tmp_path, {"out/.glisk-sweep/sweep.json": {"version": 2}})
    assert "format version 2" in sweep(document, status=1)


@pytest.mark.parametrize("name, status", [("results.csv", 1), ("7.color.png", 1), ("notes.txt", 0),
                                          ("reference.0123456789ab.png", 1), ("reference.png", 0)])
def test_other_files_are_never_overwritten(sweep, tmp_path, name, status):
    write_files(tmp_path / "out", {name: b"mine"})
    sweep(FOUR, status=status)
    assert (tmp_path / "out" / name).read_bytes() == b"mine"


def start(daemon, tmp_path, document, *flags, **options):
    write_files(tmp_path, {"job/sweep.json": document} if document else {})
    command = [BINARY, "sweep", "job/sweep.json", "-o", "out", "--server", daemon.url, *flags]
    return subprocess.Popen(command, cwd=tmp_path, env=environment(), **options)


def test_shards_that_run_at_once_merge(sweep, daemon, tmp_path):
    sweep(FOUR, "--shard", "1/3", out="one")
    assert set(pictures_in(tmp_path / "one")) == {"1.color.png"}
    shards = [start(daemon, tmp_path, None, "--shard", shard) for shard in ("0/3", "1/3", "2/3")]
    assert [shard.wait(PATIENCE) for shard in shards] == [0, 0, 0]
    assert [row["index"] for row in rows_in(tmp_path / "out")] == ["0", "1", "2", "3"]
    assert "2 done before, 0 to do" in sweep(FOUR, "--shard", "3/3")


@pytest.mark.parametrize("shard", ["4/3", "0/0", "-1/2", "1", "1/2/3", "a/b"])
def test_a_bad_shard_is_wrong_usage(sweep, shard):
    assert "--shard takes" in sweep(FOUR, "--shard", shard, status=2)


def test_a_sequence_is_not_split_but_can_be_completed(sweep, tmp_path):
    document = {**FOUR, "temporal": True}
    assert "temporal" in sweep(document, "--shard", "0/2", status=2)
    sweep(document)
    whole = pictures_in(tmp_path / "out")
    (tmp_path / "out" / "2.color.png").unlink()
    sweep(document)
    assert pictures_in(tmp_path / "out") == whole


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_keeps_its_finished_points(sweep, daemon, tmp_path, stop):
    document = grey_sky(grid={EXPOSURE: {"from": -2, "to": 2, "steps": 100000}})
    running = start(daemon, tmp_path, document, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: all((tmp_path / f"out/.glisk-sweep/{index}.json").exists() for index in (0, 1)), "two points")
    running.send_signal(stop)
    said = running.communicate(timeout=PATIENCE)[1]
    assert stop == signal.SIGKILL or (running.returncode == 1 and "again to resume" in said)
    assert "2 done before, 1 to do" in sweep({**document, "indices": [0, 1, 99999]})
    assert [path.name for path in (tmp_path / "out").glob(".*")] == [".glisk-sweep"]
    for row in rows_in(tmp_path / "out"):
        assert centre((tmp_path / "out" / f"{row['index']}.color.png").read_bytes())[0] > 0


def test_a_terminal_gets_a_bar(daemon, tmp_path):
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown:
        write_files(tmp_path, {"sweep.json": FOUR})
        subprocess.run([BINARY, "sweep", "sweep.json", "-o", "out", "--server", daemon.url], cwd=tmp_path, check=True,
                       stderr=terminal, env=environment({"TERM": "xterm"}), timeout=PATIENCE)
        os.close(terminal)
        assert b"\r[" + b"#" * 30 + b"] 4/4 points, 0:00:00 left" in shown.read(65536)


def test_text_never_becomes_a_formula(sweep, tmp_path):
    values = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", 'a,"b"\r\nc', -0.1 - 0.2, [-1, 2]]
    sweep(grey_sky(grid={"/shading_environment/tonemap": values}), status=1)
    assert [row["/shading_environment/tonemap"] for row in rows_in(tmp_path / "out")] == [
        *("'" + value for value in values[:6]), values[6], "-0.30000000000000004", "[-1,2]"]


def test_a_busy_server_is_waited_for_and_a_draining_one_can_be_resumed(sweep, tmp_path):
    lines = [{"index": 1, "status": "ok"}, {"done": False, "count": 1, "failed": 0}]
    with scripted_server((429, {"Retry-After": "1"}, []), (200, {}, lines)) as url:
        said = sweep(FOUR, server=url, status=1)
    assert "busy" in said and "shutting down" in said and "3 still to do; run the same command again" in said
    assert "1 done before, 3 to do" in sweep(FOUR)


@pytest.mark.parametrize("answer", [(503, {}, []), (503, {"Retry-After": "86400"}, []), (200, {}, []),
                                    (200, {}, [{"index": 0, "status": "ok", "images": {"../../x": "AAAA"}}])])
def test_a_wrong_answer_fails_at_once(sweep, tmp_path, answer):
    with scripted_server(answer) as url:
        sweep(FOUR, server=url, status=1)
    assert not pictures_in(tmp_path / "out")
