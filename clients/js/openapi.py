"""Prints the OpenAPI document with every route on, sharpened for a client's types."""

import asyncio
import json

from tamis.contract.errors import TamisError
from tamis.server.app import create_app
from tamis.settings import Settings

settings = Settings.model_construct(accounts=True, demo=True)
document = create_app(settings, None, "", asyncio.Event()).openapi()
schemas = document["components"]["schemas"]
schemas["Failure"]["properties"]["code"]["enum"] = sorted(
    kind.code for kind in TamisError.__subclasses__()
)
for schema in schemas.values():
    # Only requests forbid unknown fields. In a reply, a field with a default is always sent.
    if schema.get("additionalProperties") is not False:
        fields = schema.get("properties", {})
        sent = [name for name, field in fields.items() if field.get("default") is not None]
        schema["required"] = schema.get("required", []) + sent
print(json.dumps(document))
