"""What Tamis asks of Stripe, through Stripe's own SDK."""

import asyncio
import json
import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from tamis.contract.errors import InvalidRequest, Unavailable
from tamis.net.authorities import Authorities
from tamis.net.company import CompanyNetwork
from tamis.net.urls import parse_url
from tamis.settings.accounts import AccountSettings, StripePlan
from tamis.settings.fetch import FetchSettings

if TYPE_CHECKING:
    from stripe import StripeClient

T = TypeVar("T")
_API = "https://api.stripe.com"
_TOLERANCE_SECONDS = 300

log = logging.getLogger(__name__)


class Gateway:
    def __init__(self, settings: AccountSettings) -> None:
        self._settings = settings

    async def verified(self, body: bytes, signature: str | None) -> dict[str, Any]:
        def verify(_: "StripeClient") -> dict[str, Any]:
            from stripe import SignatureVerificationError, WebhookSignature

            assert self._settings.stripe_webhook_secret
            secret = self._settings.stripe_webhook_secret.get_secret_value()
            try:
                WebhookSignature.verify_header(body, signature, secret, _TOLERANCE_SECONDS)
                event: dict[str, Any] = json.loads(body)
            except (SignatureVerificationError, ValueError, TypeError):
                raise InvalidRequest("Stripe-Signature is missing, wrong or too old.") from None
            return event

        return await self._call(verify)

    async def new_customer(self, account: str, email: str) -> str:
        def create(stripe: "StripeClient") -> str:
            return stripe.v1.customers.create(
                {"email": email, "metadata": {"tamis_account": account}},
                {"idempotency_key": f"customer-{account}"},
            ).id

        return await self._call(create)

    async def delete_customer(self, customer: str) -> None:
        """This also ends its subscriptions."""

        def delete(stripe: "StripeClient") -> None:
            from stripe import InvalidRequestError

            try:
                stripe.v1.customers.delete(customer)
            except InvalidRequestError as failure:
                if failure.http_status != 404:
                    raise

        await self._call(delete)

    async def checkout(self, account: str, customer: str, plan: StripePlan, back: str) -> str:
        metadata = {"tamis_account": account, "tamis_credits": str(plan.credits)}
        session: Any = {
            "mode": "subscription" if plan.recurring else "payment",
            "customer": customer,
            "client_reference_id": account,
            "line_items": [{"price": plan.price, "quantity": 1}],
            "metadata": metadata,
            "success_url": back,
            "cancel_url": back,
        }
        if plan.recurring:
            session["subscription_data"] = {"metadata": metadata}
        return str(await self._call(lambda stripe: stripe.v1.checkout.sessions.create(session).url))

    async def portal(self, customer: str, back: str) -> str:
        session: Any = {"customer": customer, "return_url": back}
        return await self._call(
            lambda stripe: stripe.v1.billing_portal.sessions.create(session).url
        )

    async def payment_of(self, invoice: str) -> str | None:
        """Refunds and disputes name the payment intent, which an invoice's event leaves out."""

        def find(stripe: "StripeClient") -> str | None:
            paid = stripe.v1.invoice_payments.list({"invoice": invoice, "status": "paid"})
            intents = (getattr(entry.payment, "payment_intent", None) for entry in paid.data)
            return next(filter(None, intents), None)

        return await self._call(find)

    async def _call(self, work: Callable[["StripeClient"], T]) -> T:
        def call() -> T:
            client = self._client
            from stripe import StripeError

            try:
                return work(client)
            except StripeError as failure:
                # Its message can quote our key.
                facts = {"kind": type(failure).__name__, "stripeRequest": failure.request_id}
                log.error("Stripe refused or failed", extra=facts | {"code": failure.code})
                raise Unavailable("Stripe refused or failed. Try again.", retryable=True) from None

        return await asyncio.to_thread(call)

    @cached_property
    def _client(self) -> "StripeClient":
        settings = self._settings
        if not (settings.stripe_key and settings.stripe_webhook_secret):
            raise Unavailable(
                "Payment is not set up. The operator sets TAMIS_STRIPE_KEY and "
                "TAMIS_STRIPE_WEBHOOK_SECRET, or grants credit with `tamis admin grant`."
            )
        try:
            import stripe
        except ImportError:
            raise Unavailable("Payment needs Tamis's `billing` extra.") from None
        stripe.enable_telemetry = False
        return stripe.StripeClient(
            settings.stripe_key.get_secret_value(),
            base_addresses={"api": settings.stripe_url} if settings.stripe_url else {},
            max_network_retries=2,
            http_client=stripe.RequestsClient(session=self._session()),
        )

    def _session(self) -> Any:
        """It takes the proxy and the authorities that the rest of Tamis takes."""
        from requests import Session
        from requests.adapters import HTTPAdapter

        settings, session = self._settings, Session()
        context = Authorities(FetchSettings().ca_file).context

        class Trusting(HTTPAdapter):
            def build_connection_pool_key_attributes(self, *given: Any, **named: Any) -> Any:
                host, pool = super().build_connection_pool_key_attributes(*given, **named)
                return host, {**pool, "ssl_context": context}

        session.trust_env = False
        session.mount("https://", Trusting())
        url = parse_url(settings.stripe_url or _API)
        if proxy := CompanyNetwork().proxy_for(url.scheme, url.host, url.port):
            session.proxies = {url.scheme: proxy.url.geturl()}
        return session
