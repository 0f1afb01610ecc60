from tests.deploy.manifests import Container, files_in
from tests.deploy.tools import ROOT


def shipped_nats(secrets, config="server.conf", **more_files):
    """One server, from deploy/nats. It needs neither Compose nor kubectl."""
    files = files_in(ROOT / "deploy/nats")
    files |= {f"{name}.conf": text.encode() for name, text in more_files.items()}
    command = ["sh", "/etc/nats/start.sh", "--config", f"/etc/nats/{config}"]
    mounts = {"/etc/nats": files, "/data": {}}
    return Container("nats", command, secrets, mounts, [(8222, "/healthz")], ["nats"])
