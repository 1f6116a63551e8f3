"""Applies deploy/kubernetes, as docs/deploy.md says, to a real API server with its controllers.

There is no node, so the pods are admitted but never run.
"""

import argparse
import copy
import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.docs.pages import ROOT
from tests.e2e.arena import until
from tests.trials.containers import isolation
from tests.trials.containers.isolation import run, step
from tests.trials.containers.recipes import read_recipe

KEDA_CRD = (
    "https://raw.githubusercontent.com/kedacore/keda/v2.17.0/config/crd/bases/keda.sh_scaledobjects.yaml"
)
_CONDA = "conda-forge's kubernetes-server, kubernetes-client and etcd"
_LEVEL = "pod-security.kubernetes.io/enforce"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keda-crd", type=Path, metavar="FILE", help=f"a copy of {KEDA_CRD}")
    local_copy = parser.parse_args().keda_crd
    programs = dict.fromkeys(["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"], _CONDA)
    isolation.require(programs | dict.fromkeys(["ip", "openssl"], "apt-get install iproute2 openssl"))
    if folder := isolation.get_folder():
        return work_inside(folder, *isolation.get_arguments())
    with tempfile.NamedTemporaryFile(suffix=".yaml") as crd:
        text = local_copy.read_text() if local_copy else httpx.get(KEDA_CRD).raise_for_status().text
        Path(crd.name).write_text(text)
        return isolation.enter(crd.name, own_network=True)


def work_inside(folder, keda_crd):
    isolation.hide_the_machine()
    os.chdir(folder)
    with step("Starting a control plane"):
        start_control_plane(folder)
        print(kubectl("version"), end="")
        kubectl("create", "--filename", keda_crd)
        kubectl("wait", "--for=condition=Established", "--timeout=5m", "crd/scaledobjects.keda.sh")
    with step("Following the recipe"):
        follow_the_recipe(folder)
    with step("Waiting for the controllers' pods to be admitted"):
        expected = ["hotel-scheduler", "hotel-setup", "hotel-web", "hotel-web", "hotel-worker"]
        until(lambda: len(list_all("pods")) >= len(expected), 300)
        pods = {pod["metadata"]["name"]: pod for pod in list_all("pods")}
        assert ["-".join(name.split("-")[:2]) for name in sorted(pods)] == expected
        for pod in pods.values():
            check_references(pod)
    with step("Checking the stated levels, and that the checks can fail"):
        check_levels(*(pods[name] for name in sorted(pods)[-2:]))
        check_the_scaler()
    print("The trial passed.")


def kubectl(*words, **options):
    return run("kubectl", *words, **options)


def list_all(kind):
    return json.loads(kubectl("get", kind, "--all-namespaces", "--output=json"))["items"]


def start_control_plane(folder):
    """Its processes end with the trial's namespaces."""
    run("ip", "link", "set", "lo", "up")
    new = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=trial -out arena.crt -keyout arena.key"
    run(*new.split(), "-addext", "subjectAltName=IP:127.0.0.1")
    (folder / "tokens.csv").write_text(f"{(token := secrets.token_hex())},operator,1,system:masters\n")
    os.environ.update(KUBECONFIG=str(folder / "kubeconfig"), HOME=str(folder), NO_PROXY="127.0.0.1")
    kubectl(
        "config",
        "set-cluster",
        "trial",
        "--server=https://127.0.0.1:6443",
        "--certificate-authority=arena.crt",
    )
    kubectl("config", "set-credentials", "operator", f"--token={token}")
    kubectl("config", "set-context", "trial", "--cluster=trial", "--user=operator")
    kubectl("config", "use-context", "trial")

    def start(command):
        with (folder / "servers.log").open("a") as log:
            return subprocess.Popen(command.split(), stdout=log, stderr=log)

    start("etcd --data-dir=etcd --unsafe-no-fsync")
    server = start(
        "kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 "
        "--advertise-address=10.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.1.0.0/24 "
        "--tls-cert-file=arena.crt --tls-private-key-file=arena.key --token-auth-file=tokens.csv "
        "--authorization-mode=RBAC --service-account-issuer=https://trial "
        "--service-account-key-file=arena.crt --service-account-signing-key-file=arena.key"
    )
    ready = ["kubectl", "get", "--raw=/readyz"]
    until(lambda: server.poll() is not None or not subprocess.run(ready, capture_output=True).returncode, 300)
    assert server.poll() is None, (folder / "servers.log").read_text()[-3000:]
    start(
        "kube-controller-manager --kubeconfig=kubeconfig --leader-elect=false --secure-port=0 "
        "--controllers=deployment,replicaset,job,serviceaccount"
    )


def follow_the_recipe(folder):
    """The two commands that need a running pod are left out."""
    (folder / "deploy").symlink_to(ROOT / "deploy")
    settings = [
        line.partition("#")[0].strip() for line in read_recipe(ROOT, "The environment")[0].splitlines()
    ]
    (folder / "arena.env").write_text("\n".join([*settings, "HOTEL_REQUIRE_LOG_IN=1"]))
    (folder / "worker.env").write_text("HOTEL_WORKER_TOKEN=token\nHOTEL_BROKER_URL=redis://redis.hotel.svc\n")
    apply, _, add_workers = read_recipe(ROOT, "Kubernetes")
    strictly = 'kubectl() { command kubectl --warnings-as-errors "$@"; }\n'
    print(run("bash", "-ec", strictly + apply + add_workers), end="")
    # As an upgrade does.
    run("bash", "-ec", strictly + apply.splitlines()[-1])


def check_references(pod):
    """The API server does not check that the settings which a pod names exist."""

    def read(kind, name):
        namespace = pod["metadata"]["namespace"]
        return json.loads(kubectl("get", kind, name, f"--namespace={namespace}", "--output=json"))["data"]

    (container,) = pod["spec"]["containers"]
    passed = set()
    for source in container["envFrom"]:
        ((kind, reference),) = source.items()
        passed |= set(read(kind.removesuffix("Ref"), reference["name"]))
    assert ("HOTEL_REQUIRE_LOG_IN" in passed) == (container["name"] != "worker")
    for reference in [each["valueFrom"]["secretKeyRef"] for each in container["env"] if "valueFrom" in each]:
        assert reference["key"] in read("secret", reference["name"])


def find_refusal(resource, namespace):
    """Return why the API server would not create it there, or nothing."""
    resource = resource | {"metadata": {"name": "copy", "namespace": namespace}}
    command = ["kubectl", "create", "--dry-run=server", "--filename=-"]
    done = subprocess.run(command, input=json.dumps(resource), capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def check_levels(web, worker):
    levels = {
        each["metadata"]["name"]: each["metadata"]["labels"].get(_LEVEL) for each in list_all("namespaces")
    }
    page = (ROOT / "docs" / "deploy.md").read_text().splitlines()
    for name in (web["metadata"]["namespace"], worker["metadata"]["namespace"]):
        assert any(line.startswith(f"| `{name}` |") and f"| `{levels[name]}`" in line for line in page)
    assert not find_refusal(web, "hotel")
    web["spec"]["containers"][0]["securityContext"]["allowPrivilegeEscalation"] = True
    assert 'violates PodSecurity "restricted' in find_refusal(web, "hotel")

    assert worker["spec"]["hostUsers"] is False
    assert "procMount" in find_refusal(worker, "hotel")
    kubectl("label", "namespace", "default", f"{_LEVEL}=baseline")
    print("Under baseline, a worker:", find_refusal(worker, "default").strip() or "is admitted")
    del worker["spec"]["containers"][0]["securityContext"]["procMount"]
    assert not find_refusal(worker, "hotel")


def check_the_scaler():
    (scaler,) = list_all("scaledobjects")
    namespace = scaler["metadata"]["namespace"]
    kubectl("get", "deployment", scaler["spec"]["scaleTargetRef"]["name"], f"--namespace={namespace}")
    assert not find_refusal(scaler, namespace)
    for name, value in (("maxReplicas", 20), ("maxReplicaCount", "many")):
        broken = copy.deepcopy(scaler)
        broken["spec"][name] = value
        assert name in find_refusal(broken, namespace)


if __name__ == "__main__":
    sys.exit(main())
