"""What the Compose file and the Kubernetes manifests say to run, in one form."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML

from tests.deploy.tools import ROOT, output, run, tool

SERVICES = {
    "gatekeeper",
    "melchior",
    "balthasar",
    "casper",
    "agents",
    "judge",
    "gateway",
    "recorder",
}

MODEL_CALLERS = {"gatekeeper", "melchior", "balthasar", "casper", "agents"}


@dataclass
class Container:
    name: str
    command: list[str]
    env: dict[str, str]
    mounts: dict[str, dict[str, bytes]] = field(default_factory=dict)
    """Each folder's files, by name."""
    probes: list[tuple[int, str]] = field(default_factory=list)
    hostnames: list[str] = field(default_factory=list)


def fresh_secrets():
    printed = output(ROOT / "deploy/secrets", home=ROOT)
    return dict(line.split("=") for line in printed.splitlines())


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def compose_config(home, variables, *arguments):
    """`docker-compose config`, with .env.example and these variables as the operator's .env."""
    added = "".join(f"{name}={value}\n" for name, value in variables.items())
    (home / ".env").write_text((ROOT / ".env.example").read_text() + added)
    command = [tool("docker-compose"), f"--project-directory={home}", "--file=docker-compose.yml"]
    if not (home / "deploy").exists():
        (home / "deploy").symlink_to(ROOT / "deploy")
    return run(*command, *arguments, "config", "--format=json", home=home, cwd=ROOT)


def compose_services(home, variables, *arguments):
    done = compose_config(home, variables, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def from_compose(home, variables, *arguments):
    services = compose_services(home, variables, *arguments)
    return [_compose_container(name, service) for name, service in services.items()]


def _compose_container(name, service):
    entrypoint, env = _our_image() if "build" in service else ([], {})
    env |= {key: value for key, value in service["environment"].items() if value is not None}
    mounts = {}
    for volume in service.get("volumes", ()):
        source, target = Path(volume["source"]), Path(volume["target"])
        if volume["type"] == "volume":
            mounts[str(target)] = {}
        elif source.is_dir():
            mounts[str(target)] = files_in(source)
        else:
            mounts[str(target.parent)] = {target.name: source.read_bytes()}
    checked = re.findall(r"http://127.0.0.1:(\d+)(/\w+)", " ".join(service["healthcheck"]["test"]))
    command = [*(service["entrypoint"] or entrypoint), *(service["command"] or ())]
    probes = [(int(port), path) for port, path in checked]
    return Container(name, command, env, mounts, probes, [name])


def _overlay(home, *components):
    """An operator's own kustomization, on top of k8s/."""
    if not components:
        return ROOT / "k8s"
    k8s = os.path.relpath(ROOT / "k8s", home.resolve())
    chosen = {"resources": [k8s], "components": [f"{k8s}/{name}" for name in components]}
    (home / "kustomization.yaml").write_text(json.dumps(chosen))
    return home


def kustomized(home, *components):
    built = output(tool("kubectl"), "kustomize", _overlay(home, *components), home=home)
    return list(YAML(typ="safe").load_all(built))


def of_kind(objects, *kinds):
    return {one["metadata"]["name"]: one for one in objects if one["kind"] in kinds}


def from_kubernetes(objects, secrets):
    """One pod of each Deployment, and every pod of a StatefulSet. `secrets` are by name."""
    stored = {name: one["data"] for name, one in of_kind(objects, "ConfigMap").items()} | secrets
    pods = []
    for name, workload in of_kind(objects, "Deployment", "StatefulSet").items():
        spec = workload["spec"]
        labels = spec["template"]["metadata"]["labels"].items()
        services = [
            service
            for service, one in of_kind(objects, "Service").items()
            if "selector" in one["spec"] and one["spec"]["selector"].items() <= labels
        ]
        if workload["kind"] == "Deployment":
            pods.append(_pod(name, spec, stored, services))
            continue
        assert spec["serviceName"] in services
        for pod in (f"{name}-{index}" for index in range(spec["replicas"])):
            pods.append(_pod(pod, spec, stored, [f"{pod}.{spec['serviceName']}", *services]))
    return pods


def _pod(name, workload, stored, hostnames):
    pod = workload["template"]["spec"]
    (container,) = pod["containers"]
    entrypoint, env = _our_image() if "magi-council" in container["image"] else ([], {})
    for source in container.get("envFrom", ()):
        env |= stored[(source.get("configMapRef") or source["secretRef"])["name"]]
    for variable in container.get("env", ()):
        match variable.get("valueFrom"):
            case {"secretKeyRef": {"name": secret, "key": key, "optional": True}}:
                env[variable["name"]] = stored[secret].get(key, "")
            case {"secretKeyRef": {"name": secret, "key": key}}:
                env[variable["name"]] = stored[secret][key]
            case {"fieldRef": {"fieldPath": "metadata.name"}}:
                env[variable["name"]] = name
            case _:
                env[variable["name"]] = variable["value"]
    volumes = {claim["metadata"]["name"]: {} for claim in workload.get("volumeClaimTemplates", ())}
    volumes |= {volume["name"]: _files(volume, stored) for volume in pod["volumes"]}
    mounts = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    probes = [
        (ports[probe["httpGet"]["port"]], probe["httpGet"]["path"])
        for key, probe in container.items()
        if key.endswith("Probe") and "httpGet" in probe
    ]
    command = [*container.get("command", entrypoint), *container.get("args", ())]
    return Container(name, command, env, mounts, probes, hostnames)


def _files(volume, stored):
    match volume:
        case {"secret": {"secretName": name, "items": items}}:
            return {item["path"]: stored[name][item["key"]].encode() for item in items}
        case {"secret": {"secretName": name}} | {"configMap": {"name": name}}:
            return {file: text.encode() for file, text in stored[name].items()}
    return {}


def _our_image():
    """The entry point, and MAGI's variables."""
    stage = (ROOT / "Dockerfile").read_text().rpartition("FROM ")[2]
    entrypoint = json.loads(re.search(r"^ENTRYPOINT (.*)", stage, re.MULTILINE)[1])
    return entrypoint, dict(re.findall(r"\b(MAGI_\w+)=(\S+)", stage))
