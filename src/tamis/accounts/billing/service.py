"""Checkout, the portal, and what each of Stripe's events means for an account."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Row, func, select, update

from tamis.accounts.billing.gateway import Gateway
from tamis.accounts.billing.payments import Payment
from tamis.accounts.ledger import to_units
from tamis.contract.accounts import Plan
from tamis.contract.errors import InvalidRequest, Unavailable
from tamis.settings.accounts import AccountSettings
from tamis.store.database import Database
from tamis.store.tables.accounts import accounts

Json = dict[str, Any]
_PAID_SESSION = ("checkout.session.completed", "checkout.session.async_payment_succeeded")
# An invoice for a change in mid-period is no new period.
_NEW_PERIOD = ("subscription_create", "subscription_cycle")
_RUNNING = ("active", "trialing", "past_due")


class Billing:
    def __init__(self, settings: AccountSettings, database: Database) -> None:
        self._plans = settings.stripe_plans
        self._database = database
        self._gateway = Gateway(settings)

    def plans(self) -> list[Plan]:
        return [Plan(name=name, **plan.model_dump()) for name, plan in self._plans.items()]

    async def checkout(self, account: Row[Any], name: str, back: str) -> str:
        if not self._plans:
            raise Unavailable(
                "Nothing is for sale here: the operator has set no TAMIS_STRIPE_PLANS."
            )
        if name not in self._plans:
            raise InvalidRequest(f"plan: choose one of {', '.join(self._plans)}.")
        if self._plans[name].recurring and account.subscription in _RUNNING:
            raise InvalidRequest(
                "You already have a subscription. Change it in the billing portal."
            )
        customer = await self._customer(account)
        return await self._gateway.checkout(account.id, customer, self._plans[name], back)

    async def portal(self, account: Row[Any], back: str) -> str:
        return await self._gateway.portal(await self._customer(account), back)

    async def forget(self, account: Row[Any]) -> None:
        if account.stripe_customer:
            await self._gateway.delete_customer(account.stripe_customer)

    async def receive(self, body: bytes, signature: str | None) -> None:
        event = await self._gateway.verified(body, signature)
        kind, subject = event.get("type", ""), _dig(event, "data", "object") or {}
        intent = subject.get("payment_intent")
        if kind in _PAID_SESSION:
            await self._on_session(subject)
        elif kind == "invoice.paid":
            await self._on_invoice(subject)
        elif kind == "charge.refunded" and intent:
            share = subject["amount_refunded"] / (
                subject.get("amount_captured") or subject["amount"]
            )
            await self._change(intent, lambda payment: payment.refunded(share))
        elif kind.startswith("charge.dispute.") and intent:
            await self._change(intent, lambda p: p.disputed(subject["id"], subject["status"]))
        elif kind.startswith("customer.subscription."):
            await self._on_subscription(subject, event["created"])

    async def _on_session(self, session: Json) -> None:
        credits = _dig(session, "metadata", "tamis_credits")
        # A subscription's first period is granted by its invoice, like every later one.
        if credits and session["mode"] == "payment" and session["payment_status"] != "unpaid":
            payment_id = session.get("payment_intent") or session["id"]
            which = {"id": session["client_reference_id"]}
            await self._grant(payment_id, which, Decimal(credits), session["id"])

    async def _on_invoice(self, invoice: Json) -> None:
        if invoice.get("billing_reason") not in _NEW_PERIOD or not invoice.get("customer"):
            return
        by_price = {plan.price: plan.credits for plan in self._plans.values() if plan.recurring}
        prices = [
            _dig(line, "pricing", "price_details", "price") or _dig(line, "price", "id")
            for line in _dig(invoice, "lines", "data") or []
            if not (
                line.get("proration")
                or _dig(line, "parent", "subscription_item_details", "proration")
            )
        ]
        # The price comes first, since the portal can change it; a retired one keeps its promise.
        promised = _dig(invoice, "parent", "subscription_details", "metadata", "tamis_credits")
        credits = sum(by_price.get(price, 0) for price in prices) or promised
        if credits:
            intent = invoice.get("payment_intent") or await self._gateway.payment_of(invoice["id"])
            which = {"stripe_customer": invoice["customer"]}
            await self._grant(intent or invoice["id"], which, Decimal(credits), invoice["id"])

    async def _on_subscription(self, subscription: Json, created: float) -> None:
        # Within one second Stripe's events have no order, and an end is the later of two.
        at = created + 0.5 * (subscription["status"] == "canceled")
        statement = update(accounts).values(subscription=subscription["status"], subscription_at=at)
        statement = statement.where(accounts.c.stripe_customer == str(subscription["customer"]))
        statement = statement.where(func.coalesce(accounts.c.subscription_at, 0) <= at)
        await self._database.write(lambda c: c.execute(statement))

    async def _grant(self, payment_id: str, which: Json, credits: Decimal, note: str) -> None:
        def grant(connection: Connection) -> None:
            if account := connection.scalar(select(accounts.c.id).filter_by(**which)):
                Payment(self._database, connection, payment_id).paid(
                    account, to_units(credits), note
                )

        await self._database.write(grant)

    async def _change(self, payment_id: str, change: Callable[[Payment], None]) -> None:
        await self._database.write(lambda c: change(Payment(self._database, c, payment_id)))

    async def _customer(self, account: Row[Any]) -> str:
        if account.stripe_customer:
            return str(account.stripe_customer)
        customer = await self._gateway.new_customer(account.id, account.email)
        kept = update(accounts).filter_by(id=account.id).values(stripe_customer=customer)
        await self._database.write(lambda c: c.execute(kept))
        return customer


def _dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
