"""The conventions of every request and reply: camelCase on the wire, strict on the way in."""

from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel


class Request(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        serialize_by_alias=True,
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_field(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
            for name in given:
                if name not in known:
                    shown = str(name)[:80]
                    nearest = get_close_matches(shown, known, n=1, cutoff=0)
                    advice = f"; the nearest valid one is {nearest[0]!r}" if nearest else ""
                    raise ValueError(f"unknown field {shown!r}{advice}")
        return given

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Build one from Python's snake_case names."""
        fields = cls.__pydantic_fields__
        return cls.model_validate({fields[name].alias: value for name, value in values.items()})


class Reply(BaseModel):
    """Unknown fields are ignored, so that an older client can read a newer server."""

    model_config = ConfigDict(
        alias_generator=to_camel, serialize_by_alias=True, validate_by_name=True, defer_build=True
    )


def omitted() -> Any:
    """The default of a reply's field that is left out, not sent as null."""
    return Field(None, exclude_if=lambda value: value is None)


class Failure(Reply):
    code: str
    message: str
    retryable: bool
    details: dict[str, Any]


class ErrorReply(Reply):
    error: Failure
