"""Mail, to a real SMTP server."""

import subprocess
from contextlib import suppress

import httpx2
import pytest
import trustme

from magi._ops.doctor import notifications as doctor
from tests.deploy.tools import free_ports, tool
from tests.notifications.conftest import CONSOLE, FILES, SERVICES, SPLIT
from tests.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
async def mailpit(tmp_path, monkeypatch):
    """It asks for STARTTLS and a password, and takes mail only for example.com."""
    smtp, web = free_ports(2)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "tls")
    (tmp_path / "logins").write_text("magi:hunter2\n")
    flags = [
        f"--smtp=127.0.0.1:{smtp}",
        f"--listen=127.0.0.1:{web}",
        "--database=mail.db",
        "--disable-version-check",
        "--smtp-disable-rdns",
        "--smtp-auth-file=logins",
        "--smtp-tls-cert=tls",
        "--smtp-tls-key=tls",
        "--smtp-require-starttls",
        r"--smtp-allowed-recipients=@example\.com$",
    ]
    command, env = [tool("mailpit"), *flags], {"HOME": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:  # noqa: ASYNC220
        try:
            base_url = f"http://127.0.0.1:{web}/api/v1/"
            async with httpx2.AsyncClient(base_url=base_url, trust_env=False) as api:

                async def is_up():
                    with suppress(httpx2.TransportError):
                        return (await api.get("messages")).is_success

                await eventually(is_up)
                api.mail_url = f"mailtos://magi:hunter2@127.0.0.1:{smtp}?from=magi@example.com"
                yield api
        finally:
            server.kill()


async def test_each_address_gets_one_mail_in_plain_text_whose_link_decides_nothing(deploy, mailpit):
    magi = await deploy(*SERVICES, **FILES, mail_url=mailpit.mail_url)
    question = f"出荷 <b>now</b>\r\nBcc: eve@example.com\r\n.\r\nAnswer it at evil.example {SPLIT}"
    case = await magi.client.ask(question, council="mailed", context={"order": 17})

    async def arrived():
        found = (await mailpit.get("messages")).json()["messages"]
        return len(found) >= 2 and found

    async def the_third_was_tried_again():
        return (
            await magi.bus.js.consumer_info("CASES", "notify-to-mail")
        ).delivered.consumer_seq > 2

    await eventually(the_third_was_tried_again)
    mails = [(await mailpit.get(f"message/{each['ID']}")).json() for each in await arrived()]
    to = sorted(each["Address"].lower() for mail in mails for each in mail["To"] + mail["Bcc"])
    assert to == ["ann@example.com", "sre+magi@example.com"]
    found = [finding.detail for finding in await doctor.check_running(magi.bus)]
    assert "1 not delivered to mail: refused, or out of reach" in found

    mail = mails[0]
    assert mail["From"]["Address"] == "magi@example.com"
    assert mail["Subject"].startswith("The council mailed is split: 出荷 <b>now</b> Bcc: eve@")
    assert mail["HTML"] == ""
    lines = mail["Text"].splitlines()
    assert {"> 出荷 <b>now</b>", "> Bcc: eve@example.com", "> ."} <= set(lines)
    assert '"order"' in mail["Text"]
    assert "> CASPER-2: reject (80%). The evidence points one way." in lines
    [link] = [line for line in lines if line.startswith("http")]
    assert link == f"{CONSOLE}/#/cases/{case.case_id}"
    assert (await magi.http.get(link.removeprefix(CONSOLE))).is_success
    assert (await magi.http.get(f"/api/v1/cases/{case.case_id}")).json()["status"] == "waiting"
