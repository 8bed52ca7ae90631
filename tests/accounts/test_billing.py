import json
import random
import secrets
import time
from urllib.parse import parse_qs

import pytest
from stripe import WebhookSignature

from support.accounts import User
from support.site import Page

SECRET = "whsec_for_tests"
PLANS = {
    "pack": {"price": "price_pack", "credits": 100},
    "monthly": {"price": "price_monthly", "credits": 500, "recurring": True},
}


@pytest.fixture(scope="module")
def stripe(new_site):
    """The few calls of Stripe's API that Tamis makes."""

    def answer(visit):
        body = {"id": f"cus_{secrets.token_hex(4)}", "url": f"https://pay.example{visit.path}"}
        if visit.path.startswith("/v1/invoice_payments"):
            invoice = parse_qs(visit.path.partition("?")[2])["invoice"][0]
            payment = {"type": "payment_intent", "payment_intent": f"pi_{invoice}"}
            body = {"object": "list", "data": [{"object": "invoice_payment", "payment": payment}]}
        return Page(json.dumps(body), headers={"Content-Type": "application/json"})

    site = new_site()
    site.fallback = answer
    return site


@pytest.fixture(scope="module")
def hosted_settings(stripe):
    return {
        "TAMIS_SIGNUP_CREDITS": "0",
        "TAMIS_STRIPE_KEY": "sk_test_loopback",
        "TAMIS_STRIPE_WEBHOOK_SECRET": SECRET,
        "TAMIS_STRIPE_PLANS": json.dumps(PLANS),
        "TAMIS_STRIPE_URL": stripe.url,
    }


def send(tamis, kind, subject, secret=SECRET, age=0):
    created = int(time.time()) - age
    event = {"id": f"evt_{secrets.token_hex(4)}", "type": kind, "created": created}
    body = json.dumps(event | {"data": {"object": subject}})
    signature = WebhookSignature.generate_signature_header(body, secret, timestamp=created)
    headers = {"Stripe-Signature": signature}
    return tamis.http.post("/v1/billing/webhook", content=body, headers=headers).status_code


def check_out(user, stripe, plan):
    """The session, as Stripe's event would show it."""
    assert user.post("/v1/billing/checkout", plan=plan).json()["url"].endswith("/checkout/sessions")
    form = {name: value for name, (value,) in parse_qs(stripe.visits[-1].body.decode()).items()}
    assert form["line_items[0][price]"] == PLANS[plan]["price"]
    return {
        **{name: form[name] for name in ("mode", "customer", "client_reference_id")},
        "id": f"cs_{secrets.token_hex(4)}",
        "payment_intent": f"pi_{secrets.token_hex(4)}",
        "payment_status": "paid",
        "metadata": {"tamis_credits": form["metadata[tamis_credits]"]},
    }


def test_a_forged_stale_unpaid_or_replayed_event_grants_nothing(hosted, stripe):
    user = User(hosted)
    session = check_out(user, stripe, "pack")
    assert send(hosted, "checkout.session.completed", session, secret="whsec_guess") == 400
    assert send(hosted, "checkout.session.completed", session, age=600) == 400
    assert hosted.http.post("/v1/billing/webhook", content=b"\xff").status_code == 400
    assert send(hosted, "checkout.session.completed", session | {"payment_status": "unpaid"}) == 200
    assert user.credits == 0
    for kind in ("async_payment_succeeded", "completed", "completed"):
        assert send(hosted, f"checkout.session.{kind}", session) == 200
    assert user.credits == 100


@pytest.mark.parametrize(("verdict", "left"), [("won", 60), ("lost", 0)])
def test_any_order_and_repetition_of_events_ends_alike(hosted, stripe, verdict, left):
    user, shuffler = User(hosted), random.Random(7)
    for round_number in range(1, 7):
        session = check_out(user, stripe, "pack")
        intent = {"payment_intent": session["payment_intent"], "id": "dp_1", "amount": 1000}
        events = 2 * [
            ("checkout.session.completed", session),
            ("charge.refunded", intent | {"amount_refunded": 100}),
            ("charge.refunded", intent | {"amount_refunded": 400}),
            ("charge.dispute.created", intent | {"status": "needs_response"}),
            ("charge.dispute.closed", intent | {"status": verdict}),
        ]
        shuffler.shuffle(events)
        assert {send(hosted, *event) for event in events} == {200}
        assert user.credits == left * round_number


def test_a_subscription_grants_each_period_once_and_ends_with_the_account(hosted, stripe):
    user = User(hosted)
    session = check_out(user, stripe, "monthly")
    customer = {"customer": session["customer"]}
    lines = {"data": [{"pricing": {"price_details": {"price": "price_monthly"}}}]}
    send(hosted, "checkout.session.completed", session)
    for number, reason in [(1, "create"), (1, "create"), (2, "cycle"), (3, "update")]:
        invoice = {"id": f"in_{number}", "billing_reason": f"subscription_{reason}", "lines": lines}
        assert send(hosted, "invoice.paid", invoice | customer) == 200
    assert user.credits == 1000
    send(
        hosted, "charge.refunded", {"payment_intent": "pi_in_2", "amount": 9, "amount_refunded": 9}
    )
    assert user.credits == 500

    send(hosted, "customer.subscription.updated", customer | {"status": "past_due"})
    send(hosted, "customer.subscription.created", customer | {"status": "active"}, age=60)
    assert user.get("/v1/account")["subscription"] == "past_due"
    assert user.post("/v1/billing/checkout", plan="monthly").status_code == 400
    assert user.post("/v1/billing/portal").json()["url"].endswith("/billing_portal/sessions")
    user.http.delete("/v1/account")
    last = stripe.visits[-1]
    assert (last.method, last.path) == ("DELETE", f"/v1/customers/{session['customer']}")
