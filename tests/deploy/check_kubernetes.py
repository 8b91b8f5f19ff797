"""Gives the manifests to a real kube-apiserver on loopback. It has no nodes, so no pod runs."""

import contextlib
import functools
import json

import pytest
import yaml

from tools import DEPLOY, TOKEN, attempt, free_ports, run, serving

APPLY = ("apply", "--validate=strict", "--warnings-as-errors", "--filename", "-")


def build(name):
    return run("kustomize", "build", DEPLOY / "kubernetes" / name)


def by_kind(name):
    return {item["kind"]: item for item in yaml.safe_load_all(build(name))}


def accept(kubectl, manifests, *flags):
    done = kubectl(*APPLY, *flags, input=manifests)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """Calls an API server that has the namespace and the claims."""
    folder = tmp_path_factory.mktemp("kubernetes")
    port, *others = free_ports(3)
    store, peers = (f"http://127.0.0.1:{other}" for other in others)
    run("openssl", "genrsa", "-out", folder / "key", 2048)
    (folder / "tokens").write_text(f"{TOKEN},admin,1,system:masters\n")
    call = functools.partial(attempt, "kubectl", "--kubeconfig=/dev/null", f"--server=https://127.0.0.1:{port}",
                             f"--certificate-authority={folder}/apiserver.crt", f"--token={TOKEN}",
                             f"--cache-dir={folder}/cache", "--namespace=glisk")
    etcd = ["etcd", "--data-dir=etcd", f"--listen-client-urls={store}", f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}"]
    api = ["kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
           f"--secure-port={port}", "--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens",
           "--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24", "--service-account-key-file=key",
           "--service-account-signing-key-file=key", "--service-account-issuer=https://localhost"]
    with contextlib.ExitStack() as stack:
        stack.enter_context(serving(etcd, folder / "etcd.log", lambda: True, cwd=folder))
        stack.enter_context(serving(api, folder / "api.log", lambda: call("get", "--raw=/readyz").returncode == 0,
                                    cwd=folder))
        accept(call, build("storage"))
        assert call("create", "serviceaccount", "default").returncode == 0  # a controller's job, in a cluster
        yield call


def pod_of(workload):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"},
            "spec": workload["spec"]["template"]["spec"]}


@pytest.mark.parametrize("name, kind", [("gpu", "Deployment"), ("cpu", "Deployment"), ("sweep", "Job")])
def test_the_restricted_level_admits_it(kubectl, name, kind):
    """The level is enforced on pods only, so the workload's pod is offered as well."""
    accept(kubectl, build(name))
    pod = pod_of(by_kind(name)[kind])
    accept(kubectl, json.dumps(pod), "--dry-run=server")
    for volume in pod["spec"]["volumes"]:
        if "persistentVolumeClaim" in volume:
            assert kubectl("get", "pvc", volume["persistentVolumeClaim"]["claimName"]).returncode == 0


def test_the_level_is_enforced(kubectl):
    pod = pod_of(by_kind("gpu")["Deployment"])
    del pod["spec"]["containers"][0]["securityContext"]["capabilities"]
    refused = kubectl(*APPLY, "--dry-run=server", input=json.dumps(pod))
    assert refused.returncode != 0 and 'violates PodSecurity "restricted' in refused.stderr


@pytest.mark.parametrize("name, gpus, require_gpu", [("gpu", 1, None), ("cpu", None, "0")])
def test_only_the_cpu_overlay_allows_llvmpipe(name, gpus, require_gpu):
    container, = by_kind(name)["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert container["resources"]["limits"].get("nvidia.com/gpu") == gpus
    assert {item["name"]: item.get("value") for item in container["env"]}.get("GLISK_REQUIRE_GPU") == require_gpu


def test_the_selectors_take_the_daemons_and_not_the_sweep():
    items = by_kind("gpu")
    daemon, sweep = (workload["spec"]["template"]["metadata"]["labels"].items()
                     for workload in (items["Deployment"], by_kind("sweep")["Job"]))
    for selector in (items["Service"]["spec"]["selector"],
                     items["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"],
                     items["NetworkPolicy"]["spec"]["podSelector"]["matchLabels"]):
        assert selector.items() <= daemon and not selector.items() <= sweep
