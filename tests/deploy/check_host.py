"""The Compose files and the systemd unit, as their own tools read them. Neither is started."""

import json

import pytest

from support.daemon import BINARY
from tools import DEPLOY, attempt, run


@pytest.mark.parametrize("name, require_gpu", [("gpu", "1"), ("cpu", "0")])
def test_compose_reads_it(name, require_gpu):
    model = json.loads(run("docker-compose", "--file", DEPLOY / f"compose.{name}.yaml", "config", "--format", "json"))
    service = model["services"]["glisk"]
    assert service["environment"]["GLISK_REQUIRE_GPU"] == require_gpu
    assert service["environment"]["GLISK_TOKEN_FILE"] == service["secrets"][0]["target"]
    assert service["read_only"] and [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]
    assert ("graphics" in json.dumps(service.get("deploy"))) == (name == "gpu")


def test_systemd_finds_no_fault(tmp_path):
    unit = tmp_path / "glisk.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/usr/local/bin/glisk", str(BINARY)))
    done = attempt("systemd-analyze", "verify", unit)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr


def test_the_unit_is_exposed_by_at_most_2_of_10():
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", DEPLOY / "glisk.service")
