import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.accounts import User
from support.payments import PLANS, Stripe, send


@pytest.fixture(scope="module")
def stripe(new_site):
    return Stripe(new_site())


@pytest.fixture(scope="module")
def hosted_settings(stripe):
    return stripe.settings


def check_out(user, stripe, plan):
    """The session at Stripe."""
    reply = user.post("/v1/billing/checkout", plan=plan)
    assert reply.is_success, reply.text
    session = stripe.sessions[reply.json()["url"].rpartition("/")[2]]
    assert session["price"] == PLANS[plan]["price"]
    return session


def paid(user, stripe, plan):
    return check_out(user, stripe, plan) | {"payment_status": "paid"}


def test_a_forged_stale_unpaid_or_replayed_event_grants_nothing(hosted, stripe):
    user = User(hosted)
    session = paid(user, stripe, "pack")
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
        session = paid(user, stripe, "pack")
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
    session = paid(user, stripe, "monthly")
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
    last = stripe.site.visits[-1]
    assert (last.method, last.path) == ("DELETE", f"/v1/customers/{session['customer']}")


def test_late_events_allow_no_second_subscription_and_grant_once(hosted, stripe):
    user = User(hosted)
    events = stripe.pay(check_out(user, stripe, "monthly"))
    events += stripe.pay(check_out(user, stripe, "pack"))
    assert "already have" in user.post("/v1/billing/checkout", plan="monthly").text
    assert user.credits == 0
    assert user.post("/v1/billing/sync").json()["credits"] == 600
    events *= 2
    random.Random(3).shuffle(events)
    for event in events:
        assert send(hosted, *event, age=5) == 200
        assert (user.credits, user.get("/v1/account")["subscription"]) == (600, "active")
    ledger = user.get("/v1/account/ledger")["entries"]
    assert {e["description"] for e in ledger} == {
        "A pack of credits",
        "A period of your subscription",
    }

    stripe.subscriptions[-1]["status"] = "canceled"  # and this event is late too
    assert stripe.pay(check_out(user, stripe, "monthly"))


def test_of_many_open_pages_one_can_be_paid(hosted, stripe):
    user = User(hosted)
    pack = check_out(user, stripe, "pack")
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda _: check_out(user, stripe, "monthly"), range(4)))
    assert sum(bool(stripe.pay(page)) for page in pages) == 1
    assert stripe.pay(pack)


def test_a_page_that_is_paid_while_another_opens_is_the_only_one(hosted, stripe, monkeypatch):
    user = User(hosted)
    first = check_out(user, stripe, "monthly")
    monkeypatch.setattr(stripe, "before_expiring", stripe.pay)
    assert "already have" in user.post("/v1/billing/checkout", plan="monthly").text
    assert first["status"] == "complete"


@pytest.mark.parametrize("hosted", ["sqlite"], indirect=True)
def test_a_stripe_that_hangs_gives_an_error(hosted, stripe, monkeypatch):
    monkeypatch.setattr(stripe, "delay", 60)
    reply = User(hosted).http.post("/v1/billing/checkout", json={"plan": "pack"}, timeout=45)
    assert reply.status_code == 503 and "did not answer" in reply.text
