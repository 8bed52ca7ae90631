"""Every way a request can fail. Each class is one `code` of the error envelope.

TamisError
├── the request:  InvalidRequest, Unauthorized, Forbidden, CreditsRequired, NotFound, Conflict,
│                 TooLarge
├── the target:   UnsafeUrl, RobotsDisallowed, OptedOut, Blocked, TargetError, FetchFailed,
│                 LoginFailed
├── the content:  UnsupportedContent, CannotExtract, HealLimit
└── the service:  Overloaded, Unavailable, Timeout, SearchFailed, ModelFailed, Internal
"""

from typing import Any, ClassVar

from tamis.contract.advice import Advised, advice_of


class TamisError(Exception):
    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500
    retryable: bool = False

    def __init__(
        self, message: str, details: dict[str, Any] | None = None, retryable: bool | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.details = details or {}
        if retryable is not None:
            self.retryable = retryable

    @property
    def advice(self) -> dict[str, Any] | None:
        """What to do next, as its `code`, its `values`, and the `cause` that comes before it."""
        return advice_of(self.message)

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "retryable": self.retryable,
            "details": self.details,
        } | ({"advice": self.advice} if self.advice else {})

    @staticmethod
    def from_json(error: dict[str, Any]) -> "TamisError":
        kinds = {kind.code: kind for kind in TamisError.__subclasses__()}
        kind = kinds.get(error["code"], Internal)
        message, advice = error["message"], error.get("advice")
        message = Advised.of(message, advice) if advice else message
        return kind(message, error.get("details"), error.get("retryable"))


class InvalidRequest(TamisError):
    code = "invalid_request"
    status = 400


class Unauthorized(TamisError):
    code = "unauthorized"
    status = 401


class CreditsRequired(TamisError):
    code = "credits_required"
    status = 402


class Forbidden(TamisError):
    code = "forbidden"
    status = 403


class UnsafeUrl(TamisError):
    code = "unsafe_url"
    status = 403


class RobotsDisallowed(TamisError):
    code = "robots_disallowed"
    status = 403


class OptedOut(TamisError):
    code = "opted_out"
    status = 403


class NotFound(TamisError):
    code = "not_found"
    status = 404


class Conflict(TamisError):
    code = "conflict"
    status = 409


class TooLarge(TamisError):
    code = "too_large"
    status = 413


class UnsupportedContent(TamisError):
    code = "unsupported_content"
    status = 415


class CannotExtract(TamisError):
    code = "cannot_extract"
    status = 422


class HealLimit(TamisError):
    code = "heal_limit"
    status = 429
    retryable = True


class Overloaded(TamisError):
    code = "overloaded"
    status = 429
    retryable = True


class Internal(TamisError):
    code = "internal"
    status = 500
    retryable = True


class Blocked(TamisError):
    code = "blocked"
    status = 502


class TargetError(TamisError):
    code = "target_error"
    status = 502


class FetchFailed(TamisError):
    code = "fetch_failed"
    status = 502
    retryable = True


class LoginFailed(TamisError):
    code = "login_failed"
    status = 502


class SearchFailed(TamisError):
    code = "search_failed"
    status = 502
    retryable = True


class ModelFailed(TamisError):
    code = "model_failed"
    status = 502
    retryable = True


class Unavailable(TamisError):
    code = "unavailable"
    status = 503


class Timeout(TamisError):
    code = "timeout"
    status = 504
    retryable = True
