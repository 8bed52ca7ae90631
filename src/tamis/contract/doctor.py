"""`GET /v1/doctor`."""

from tamis.contract.base import Reply


class Finding(Reply):
    name: str
    ok: bool
    detail: str  # if it is not ok, how to make it so


class Diagnosis(Reply):
    findings: list[Finding]
