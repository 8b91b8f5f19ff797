"""Prometheus' own checker reads the metrics of a daemon that has worked."""

import re

import yaml

from support.daemon import Daemon
from tools import AUTHORIZATION, DEPLOY, TOKEN, panel_request, run


def test_promtool_accepts_the_metrics(tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    with Daemon("--token-file", tmp_path / "token") as daemon:
        for body, status in ((panel_request(), 200), (panel_request(), 200), ("{", 400), ({"scen": {}}, 422)):
            assert daemon.post("/v1/render", body, AUTHORIZATION).status == status
        assert daemon.get("/metrics").status == 401
        reply = daemon.get("/metrics", AUTHORIZATION)
    metrics = reply.body.decode()
    assert reply.status == 200 and re.search(r"^glisk_\w+_bucket\{.*\} [1-9]", metrics, re.M)
    run("promtool", "check", "metrics", input=metrics)

    scaled_on, = yaml.safe_load((DEPLOY / "kubernetes/gpu/autoscaler.yaml").read_text())["spec"]["metrics"]
    assert f"# TYPE {scaled_on['pods']['metric']['name']} gauge\n" in metrics
