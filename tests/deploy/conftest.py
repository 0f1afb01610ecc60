import pytest
import trustme

from tests.deploy.manifests import fresh_secrets


@pytest.fixture(scope="session")
def secrets():
    return fresh_secrets()


@pytest.fixture
def certificates(tmp_path):
    """A folder with a throwaway authority's certificate, and a server's that it signed."""
    folder = tmp_path / "certificates"
    folder.mkdir()
    authority = trustme.CA()
    server = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.crt")
    server.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    server.private_key_pem.write_to_path(folder / "tls.key")
    return folder
