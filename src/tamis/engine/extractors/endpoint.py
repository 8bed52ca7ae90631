"""One conversation with an OpenAI-compatible endpoint."""

import asyncio
import json
from typing import Any

from tamis.contract.errors import FetchFailed, ModelFailed, TooLarge
from tamis.net.http import HttpClient, Response
from tamis.net.urls import parse_url
from tamis.settings.compiler import CompilerSettings

MOST_CALLS = 8
_BUSY_RETRIES = 2
_LONGEST_WAIT_SECONDS = 10
_ANSWER_TOKENS = 2000

Message = dict[str, str]


class Conversation:
    def __init__(self, settings: CompilerSettings, http: HttpClient, allowed: int) -> None:
        base = (settings.model_url or "").rstrip("/").removesuffix("/chat/completions")
        self._url = parse_url(f"{base}/chat/completions")
        self._settings, self._http = settings, http
        self._is_plain = False  # the endpoint refused our options, so none is sent
        self.left = min(allowed, MOST_CALLS)
        self.answered = 0
        self.tokens = 0

    async def ask(self, messages: list[Message], shape: dict[str, Any]) -> str:
        retries = 0
        while self.left:
            self.left -= 1
            response = await self._post(messages, shape)
            status = response.status
            if status == 200:
                return self._read(response, messages)
            is_busy = status == 429 or status >= 500
            if not self._is_plain and (
                status in (400, 422, 501) or b"response_format" in response.body
            ):
                self._is_plain = True
            elif (
                is_busy
                and retries < _BUSY_RETRIES
                and (wait := _wait(response, retries)) is not None
            ):
                retries += 1
                await asyncio.sleep(wait)
            else:
                advice = (
                    "Try again later." if is_busy else "Check TAMIS_MODEL, its URL and its key."
                )
                message = f"The model's endpoint answered {status}. {advice}"
                raise ModelFailed(message, {"status": status}, retryable=is_busy)
        raise ModelFailed("The model's endpoint gave no answer in the calls allowed. Try again.")

    async def _post(self, messages: list[Message], shape: dict[str, Any]) -> Response:
        body: dict[str, Any] = {"model": self._settings.model, "messages": messages}
        if not self._is_plain:
            answer = {"type": "json_schema", "json_schema": {"name": "answer", "schema": shape}}
            body |= {"response_format": answer, "temperature": 0, "max_tokens": _ANSWER_TOKENS}
        headers = {"content-type": "application/json"}
        if key := self._settings.model_key:
            headers["authorization"] = f"Bearer {key.get_secret_value()}"
        try:
            sent = json.dumps(body).encode()
            return await self._http.send_trusted(
                self._url, method="POST", headers=headers, body=sent
            )
        except (FetchFailed, TooLarge):
            raise ModelFailed(
                "The model's endpoint could not be reached. Check TAMIS_MODEL_URL."
            ) from None

    def _read(self, response: Response, messages: list[Message]) -> str:
        try:
            reply = json.loads(response.body)
            text = reply["choices"][0]["message"]["content"] or ""
            text = text if isinstance(text, str) else "".join(part["text"] for part in text)
            usage = reply.get("usage") or {}
            parts = usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0)
            counted = int(usage.get("total_tokens") or parts)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelFailed(
                "The model's endpoint did not answer in the OpenAI chat format."
            ) from None
        self.answered += 1
        self.tokens += counted or (sum(len(m["content"]) for m in messages) + len(text)) // 4
        return text[:200_000]


def _wait(response: Response, retries: int) -> float | None:
    asked = response.headers.get("retry-after", "")
    seconds = int(asked) if asked.isdecimal() else 0.25 * 2**retries
    return seconds if seconds <= _LONGEST_WAIT_SECONDS else None
