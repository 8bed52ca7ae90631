"""Authorities from the environment, and chains that a server leaves incomplete."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from support.browsers import browser_settings, shell, websocket
from support.fetchers import get
from support.site import Page
from support.tls import Authority
from tamis.contract.errors import FetchFailed, InvalidRequest
from tamis.fetch.messages import Rendering


class Issued:
    """An authority, or with no `name` a server on 127.0.0.1."""

    def __init__(self, name=None, issuer=None, issuer_at=None):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN={name or 'server'}")
        issuer, now, is_ca = issuer or self, datetime.now(UTC), bool(name)
        builder = x509.CertificateBuilder(
            issuer.name,
            self.name,
            self.key.public_key(),
            x509.random_serial_number(),
            now - timedelta(1),
            now + timedelta(1),
        )
        for critical in (
            x509.BasicConstraints(is_ca, None),
            x509.KeyUsage(True, False, False, False, False, is_ca, is_ca, False, False),
        ):
            builder = builder.add_extension(critical, True)
        others = [
            x509.SubjectKeyIdentifier.from_public_key(self.key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer.key.public_key()),
        ]
        if not is_ca:
            others.append(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]))
            others.append(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]))
        if issuer_at:
            place = x509.UniformResourceIdentifier(issuer_at)
            way = x509.AccessDescription(x509.OID_CA_ISSUERS, place)
            others.append(x509.AuthorityInformationAccess([way]))
        for extension in others:
            builder = builder.add_extension(extension, False)
        self.certificate = builder.sign(issuer.key, hashes.SHA256())
        self.der, self.pem = map(self.certificate.public_bytes, (Encoding.DER, Encoding.PEM))

    def context(self, folder):
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        (file := folder / "leaf.pem").write_bytes(
            self.pem + self.key.private_bytes(Encoding.PEM, *plain)
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        return context


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = Issued("root")
    (tmp_path / "root.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return root


@pytest.mark.parametrize("form", ["der", "pem", "pkcs7"])
async def test_missing_intermediates_are_fetched_once(start, site, new_site, root, tmp_path, form):
    upper = Issued("upper", root)
    lower = Issued("lower", upper, f"{site.url}/upper")
    packed = pkcs7.serialize_certificates([lower.certificate], Encoding.DER)
    site["/upper"], site["/lower"] = Page(upper.der), Page(getattr(lower, form, packed))
    secure = new_site(tls=Issued(None, lower, f"{site.url}/lower").context(tmp_path))
    secure["/"] = Page("secure", headers={"Connection": "close"})
    fetcher = await start()
    for _ in range(2):
        assert (await get(fetcher, secure.url)).body == b"secure"
    assert [visit.path for visit in site.visits] == ["/lower", "/upper"]


async def test_a_fetched_certificate_earns_no_trust(start, site, new_site, root, tmp_path):
    fetcher, closed = await start(), new_site("127.0.0.2")
    forged_root = Issued("root")
    for issuer, place in [
        (forged_root, site),
        (Issued("lower", forged_root), site),
        (Issued(None, root), site),  # a server's certificate, which may sign nothing
        (Issued("lower", root), closed),  # genuine, but where the guard refuses to go
    ]:
        place["/"] = Page(issuer.pem + forged_root.pem)
        secure = new_site(tls=Issued(None, issuer, place.url).context(tmp_path))
        with pytest.raises(FetchFailed, match="could not be verified") as failure:
            await get(fetcher, secure.url)
        assert not failure.value.retryable
        assert not secure.visits
    assert (len(site.visits), len(closed.visits)) == (3, 0)


async def test_a_wrong_ssl_cert_file_is_named(start, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(InvalidRequest, match=r"SSL_CERT_FILE: .*gone\.pem"):
        await start()
    (tmp_path / "gone.pem").write_bytes(Issued().pem.replace(b"MII", b"", 1))
    with pytest.raises(InvalidRequest, match="SSL_CERT_FILE: a certificate is damaged"):
        await start()


@pytest.mark.parametrize("browser", ["lightpanda", "chromium"])
async def test_a_websocket_trusts_the_same_authorities(
    start, new_site, tmp_path, monkeypatch, browser
):
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    site, stranger = new_site(tls=authority.context()), new_site(tls=Issued().context(tmp_path))
    site["/ws"] = stranger["/ws"] = websocket("pushed")
    site["/"] = shell(f"""for (const port of [{stranger.port}, {site.port}])
        new WebSocket(`wss://127.0.0.1:${{port}}/ws`).onmessage = (e) => show(e.data)""")
    page = await get(await start(**browser_settings(browser)), site.url, rendering=Rendering())
    assert b"pushed" in page.body
    assert not stranger.visits
