"""Hosted mode."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field, IPvAnyNetwork, SecretStr
from pydantic_settings import NoDecode

from tamis.settings.base import FROM_JSON, CommaSeparated, Group

Amount = Annotated[Decimal, Field(ge=0, le=10**9, decimal_places=6)]


class StripePlan(BaseModel, extra="forbid", defer_build=True):
    price: str
    credits: Amount
    recurring: bool = False


class AccountSettings(Group):
    accounts: bool = Field(False, description="Hosted mode: accounts, keys and credits.")
    registration_closed: bool = Field(False, description="Only `tamis admin` makes accounts.")
    signup_credits: Amount = Field(Decimal(0), description="Granted at registration.")
    price_model: Amount = Field(Decimal(1), description="A compile or a reading by the model.")
    price_residential_http: Amount = Field(Decimal("0.05"), description="A residential fetch.")
    price_residential_browser: Amount = Field(Decimal("0.20"), description="A residential render.")
    trusted_proxies: CommaSeparated[IPvAnyNetwork] = Field(
        [], description="CIDRs whose X-Forwarded-For is believed."
    )
    registrations_per_hour: int = Field(20, ge=1, description="From one address.")
    login_failures: int = Field(10, ge=1, description="From one address, in 10 minutes.")
    account_rpm: int = Field(1200, ge=1, description="An account's requests a minute.")
    account_concurrency: int = Field(64, ge=1, description="An account's scrapes at once.")
    account_jobs: int = Field(10, ge=0, description="An account's unfinished jobs.")
    account_jobs_running: int = Field(2, ge=1, description="How many of those run at once.")
    account_watches: int = Field(100, ge=0, description="An account's watches.")
    account_free_attempts: int = Field(100, ge=1, description="Its fruitless model steps a day.")
    demo: bool = Field(False, description="Serve /v1/demo, which needs no key.")
    demo_per_address: int = Field(10, ge=1, description="Demo requests a day from one address.")
    demo_per_day: int = Field(1000, ge=1, description="Demo requests a day in all.")
    stripe_key: SecretStr | None = Field(None, description="Stripe's secret key.")
    stripe_webhook_secret: SecretStr | None = Field(None, description="Stripe's whsec_… secret.")
    stripe_plans: Annotated[dict[str, StripePlan], NoDecode, FROM_JSON] = Field(
        {}, description="JSON: name → {price, credits, recurring}."
    )
    stripe_url: str | None = Field(None, description="Another address for Stripe's API.")
