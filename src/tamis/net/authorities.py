"""The operator's own certificate authorities, as every TLS stack here will take them."""

import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from tamis.contract.errors import InvalidRequest

_PEM = "-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n"
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----([\w\s+/=]+)-----END CERTIFICATE-----")


def read_authorities(path: Path | None) -> str:
    """Plain PEM, whatever encoding and line ends the file was saved with. Empty with no file."""
    if path is None:
        return ""
    bodies = _CERTIFICATE.findall(html_to_unicode(None, path.read_bytes())[1])
    if not bodies:
        raise InvalidRequest(f"TAMIS_CA_FILE: {path} holds no certificate in PEM form.")
    return "".join(_PEM.format("\n".join(body.split())) for body in bodies)


def all_authorities(own: str) -> bytes:
    import certifi

    return Path(certifi.where()).read_bytes() + own.encode()
