"""Amounts of credit are whole millionths."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Table, Text, false

from tamis.store.tables import metadata, owner, serial

accounts = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Double, nullable=False),
    Column("email", Text, unique=True, index=True),  # the operator's and the demo's have none
    Column("password_hash", Text),
    Column("suspended", Boolean, nullable=False, server_default=false()),
    Column("balance", BigInteger, nullable=False, server_default="0"),
    Column("stripe_customer", Text, index=True),
    Column("subscription", Text),
    Column("subscription_at", Double),
    Column("email_verified", Boolean, nullable=False, server_default=false()),
    # The sign-up grant, from a registration that was asked to verify until it has.
    Column("pending_grant", BigInteger),
)

mail_tokens = Table(
    "mail_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    owner(index=True),
    Column("purpose", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    owner(index=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("prefix", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("scopes", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),  # only a login's key expires
)

ledger = Table(
    "ledger",
    metadata,
    serial(),
    owner(index=True),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("note", Text, nullable=False),
)

reservations = Table(
    "reservations",
    metadata,
    Column("id", Text, primary_key=True),
    owner(index=True),
    Column("amount", BigInteger, nullable=False),
    Column("node", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

request_log = Table(
    "request_log",
    metadata,
    serial(),
    owner(index=True),
    Column("at", Double, nullable=False, index=True),
    Column("day", Text, nullable=False),
    Column("url", Text),
    Column("tier", Text),
    Column("network", Text),
    Column("tokens", Integer, nullable=False),
    Column("tokens_saved", Integer, nullable=False),
    Column("credits", BigInteger, nullable=False),
    Column("outcome", Text, nullable=False),
)

allowances = Table(
    "allowances",
    metadata,
    Column("key", Text, primary_key=True),
    Column("used", Integer, nullable=False),
    Column("resets_at", Double, nullable=False, index=True),
)

payments = Table(
    "payments",
    metadata,
    Column("id", Text, primary_key=True),  # Stripe's payment intent, where there is one
    owner(index=True, nullable=True),  # null while only its refund has been heard of
    Column("credits", BigInteger, nullable=False, default=0),
    Column("refunded_share", Double, nullable=False, default=0),
    Column("disputes", JSON, nullable=False, default={}),
    Column("taken_back", BigInteger, nullable=False, default=0),
)
