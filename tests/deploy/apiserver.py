"""A real kube-apiserver on loopback. It checks and stores objects, and runs no pod."""

import json
from contextlib import ExitStack, asynccontextmanager
from secrets import token_hex
from subprocess import Popen

import trustme

from tests.deploy.tools import free_ports, run, tool
from tests.waiting import eventually


@asynccontextmanager
async def apiserver(folder):
    """Gives a function that runs kubectl against it."""
    programs = {name: tool(name) for name in ("etcd", "kube-apiserver", "kubectl")}
    port, clients, peers = free_ports(3)
    authority, token = trustme.CA(), token_hex()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
    flags = {
        "etcd": [
            f"--listen-client-urls=http://127.0.0.1:{clients}",
            f"--advertise-client-urls=http://127.0.0.1:{clients}",
            f"--listen-peer-urls=http://127.0.0.1:{peers}",
        ],
        "kube-apiserver": [
            f"--etcd-servers=http://127.0.0.1:{clients}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=cert.pem",
            "--tls-private-key-file=key.pem",
            "--token-auth-file=tokens",
            "--service-account-issuer=test",
            "--service-account-key-file=key.pem",
            "--service-account-signing-key-file=key.pem",
            "--service-cluster-ip-range=10.96.0.0/24",
        ],
    }

    def kubectl(*arguments, **options):
        command = programs["kubectl"], f"--kubeconfig={folder}/kubeconfig", *arguments
        return run(*command, home=folder, **options)

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        servers = [_start(stack, [programs[name], *flags[name]], folder, log) for name in flags]

        def ready():
            assert all(one.poll() is None for one in servers), (folder / "log").read_text()
            return kubectl("get", "--raw=/readyz").returncode == 0

        await eventually(ready, within_s=100)
        yield kubectl


def _start(stack, command, folder, log):
    server = stack.enter_context(Popen(command, env={}, cwd=folder, stdout=log, stderr=log))
    stack.callback(server.kill)
    return server
