"""Encrypts the credentials that jobs and watches must keep."""

import base64
import hashlib
import json
import secrets
from functools import cached_property
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from tamis.contract.errors import Unavailable
from tamis.settings.service import ServiceSettings

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class Vault:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings

    def seal(self, value: dict[str, Any]) -> str:
        return self._cipher.encrypt(json.dumps(value).encode()).decode()

    def open(self, sealed: str) -> dict[str, Any]:
        from cryptography.fernet import InvalidToken

        try:
            value: dict[str, Any] = json.loads(self._cipher.decrypt(sealed))
        except InvalidToken:
            raise Unavailable(
                "These credentials were stored under another secret key. "
                "Give every server and worker the same TAMIS_SECRET_KEY."
            ) from None
        return value

    @cached_property
    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(self._key().encode()).digest()))

    def _key(self) -> str:
        if self._settings.secret_key:
            return self._settings.secret_key.get_secret_value()
        if self._settings.ephemeral:
            return secrets.token_urlsafe(32)
        path = self._settings.home / "secret.key"
        with FileLock(self._settings.home / "tamis.lock", mode=0o600):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(32))
                draft.replace(path)
            return path.read_text().strip()
