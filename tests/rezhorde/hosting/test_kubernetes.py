"""The manifests and the Compose profile against `rezhorde up`, and the manifests against a real API server."""

import re
import secrets
import shutil
import subprocess

import pytest
import yaml

from rezhorde.cli.up import up
from tests.support.live import KEPT, ROOT, Process, eventually, free_ports

FOLDER = ROOT / "deploy/kubernetes"
PROGRAMS = ("etcd", "kube-apiserver", "kubectl", "kustomize")
POD = yaml.safe_load((FOLDER / "deployment.yaml").read_text())["spec"]["template"]["spec"]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
NODES = {name: service for name, service in SERVICES.items() if name.startswith("node")} | {
    "kubernetes": {
        "command": POD["containers"][0]["command"],
        "environment": [list(yaml.safe_load_all(path.read_text())) for path in FOLDER.glob("*.yaml")],
    }
}


@pytest.mark.parametrize("name", NODES)
def test_every_flag_and_variable_is_an_option_of_up(name):
    program, command, *arguments = NODES[name]["command"]
    assert (program, command) == ("rezhorde", "up")
    used = {word for word in arguments if word.startswith("--")}
    used |= set(re.findall(r"REZHORDE_\w+", str(NODES[name]["environment"])))
    assert "REZHORDE_DATABASE" in used
    assert used - {word for option in up.params for word in (*option.opts, option.envvar)} == set()


def test_the_service_does_not_set_variables_that_up_would_read():
    assert POD["enableServiceLinks"] is False


def test_every_manifest_is_applied():
    listed = yaml.safe_load((FOLDER / "kustomization.yaml").read_text())["resources"]
    assert {*listed, "kustomization.yaml"} == {path.name for path in FOLDER.iterdir()}


@pytest.fixture(scope="module")
def manifests():
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        pytest.skip(f"not on PATH: {', '.join(missing)}")
    return subprocess.check_output(["kustomize", "build", FOLDER], text=True)


@pytest.fixture(scope="module")
def dry_run(manifests, tmp_path_factory, certificate):
    """Applies a text as a server-side dry run, on an API server that has no kubelet."""
    folder = tmp_path_factory.mktemp("kubernetes")
    key, cert = certificate
    port, *etcd_ports = free_ports(3)
    clients, peers = (f"http://127.0.0.1:{one}" for one in etcd_ports)
    token = secrets.token_hex()
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    (folder / "kubeconfig").touch()
    etcd = [f"--data-dir={folder}/etcd", f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"]
    etcd += [f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"]
    etcd += [f"--initial-cluster=default={peers}", "--unsafe-no-fsync"]
    server = [f"--etcd-servers={clients}", f"--secure-port={port}", f"--token-auth-file={folder}/tokens"]
    server += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
    server += [f"--tls-cert-file={cert}", f"--tls-private-key-file={key}", "--authorization-mode=RBAC"]
    server += [f"--service-account-key-file={cert}", f"--service-account-signing-key-file={key}"]
    server += ["--service-account-issuer=https://localhost", "--service-cluster-ip-range=10.96.0.0/24"]
    client = ["kubectl", f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache", f"--token={token}"]
    client += [f"--server=https://127.0.0.1:{port}", f"--certificate-authority={cert}", "--warnings-as-errors"]

    def kubectl(*arguments, text=None):
        return subprocess.run([*client, *arguments], input=text, capture_output=True, text=True)

    with Process(*etcd, command=[*KEPT, "etcd"]), Process(*server, command=[*KEPT, "kube-apiserver"]):
        eventually(lambda: kubectl("get", "--raw=/readyz").returncode == 0, 90)
        kubectl("apply", "-f", FOLDER / "namespace.yaml").check_returncode()
        kubectl("create", "serviceaccount", "default", "--namespace=rezhorde").check_returncode()
        yield lambda text: kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", text=text)


def pod_of(manifests):
    """The security level refuses only pods. About a Deployment it merely warns."""
    (deployment,) = (one for one in yaml.safe_load_all(manifests) if one["kind"] == "Deployment")
    pod = {"apiVersion": "v1", "kind": "Pod"} | deployment["spec"]["template"]
    pod["metadata"] |= {"name": "node", "namespace": "rezhorde"}
    return yaml.safe_dump(pod)


@pytest.mark.release
class TestOnAnApiServer:
    def test_the_manifests_are_accepted(self, manifests, dry_run):
        result = dry_run(manifests)
        assert (result.returncode, result.stderr) == (0, "")
        assert result.stdout.count("(server dry run)") == len(list(yaml.safe_load_all(manifests)))

    def test_the_pod_is_admitted_at_the_restricted_level(self, manifests, dry_run):
        result = dry_run(pod_of(manifests))
        assert (result.returncode, result.stderr) == (0, "")

    def test_a_pod_that_may_gain_privileges_is_refused(self, manifests, dry_run):
        result = dry_run(pod_of(manifests.replace("Escalation: false", "Escalation: true")))
        assert result.returncode and 'forbidden: violates PodSecurity "restricted' in result.stderr

    @pytest.mark.parametrize(
        ("right", "wrong", "complaint"),
        [
            ("readinessProbe:", "readynessProbe:", "unknown field"),
            ("maxSurge: 1", "maxSurge: 0", "may not be 0"),
            ("runAsNonRoot: true", "runAsNonRoot: false", "would violate PodSecurity"),
        ],
    )
    def test_a_planted_mistake_is_refused(self, manifests, dry_run, right, wrong, complaint):
        result = dry_run(manifests.replace(right, wrong))
        assert result.returncode and complaint in result.stderr
