"""A stand-in for the calls of Stripe's API that Tamis makes. It sends no event until told to."""

import json
import secrets
import time
from urllib.parse import parse_qsl

from stripe import WebhookSignature

from support.site import Page, redirect

SECRET = "whsec_for_tests"
PLANS = {
    "pack": {"price": "price_pack", "credits": 100},
    "monthly": {"price": "price_monthly", "credits": 500, "recurring": True},
}


def send(tamis, kind, subject, secret=SECRET, age=0):
    created = int(time.time()) - age
    event = {"id": _new_id("evt"), "type": kind, "created": created}
    body = json.dumps(event | {"data": {"object": subject}})
    signature = WebhookSignature.generate_signature_header(body, secret, timestamp=created)
    headers = {"Stripe-Signature": signature}
    return tamis.http.post("/v1/billing/webhook", content=body, headers=headers).status_code


def _new_id(kind):
    return f"{kind}_{secrets.token_hex(6)}"


class Stripe:
    def __init__(self, site):
        self.site, self.delay, self.before_expiring = site, 0, lambda session: None
        self.sessions, self.subscriptions, self.invoices = {}, [], []
        site.fallback = self._answer
        self.settings = {
            "TAMIS_STRIPE_KEY": "sk_test_loopback",
            "TAMIS_STRIPE_WEBHOOK_SECRET": SECRET,
            "TAMIS_STRIPE_PLANS": json.dumps(PLANS),
            "TAMIS_STRIPE_URL": site.url,
        }

    def pay(self, session, status="paid"):
        """The events that paying makes. There are none if the page is closed."""
        if session["status"] != "open":
            return []
        session |= {"status": "complete", "payment_status": status}
        events = [("checkout.session.completed", session)]
        if session["mode"] == "subscription":
            whose = {"customer": session["customer"]}
            subscription = whose | {"id": _new_id("sub"), "status": "active"}
            invoice = whose | {"id": _new_id("in"), "status": "paid"}
            invoice["billing_reason"] = "subscription_create"
            invoice["lines"] = {
                "data": [{"pricing": {"price_details": {"price": session["price"]}}}]
            }
            self.subscriptions.append(subscription)
            self.invoices.append(invoice)
            events += [
                ("customer.subscription.created", subscription | {"status": "incomplete"}),
                ("customer.subscription.updated", dict(subscription)),
                ("invoice.paid", invoice),
            ]
        return events

    def _answer(self, visit):
        path, _, query = visit.path.partition("?")
        given = dict(parse_qsl(query or visit.body.decode()))
        match visit.method, path.split("/")[1:]:
            case "GET", ["pay", name]:
                return f'<h1>Pay here</h1><a href="/back/{name}">Back to the shop</a>'
            case "GET", ["back", name]:
                return redirect(self.sessions[name]["success_url"])
            case "POST", ["v1", "checkout", "sessions"]:
                body = self._new_session(given)
            case "POST", ["v1", "checkout", "sessions", name, "expire"]:
                self.before_expiring(body := self.sessions[name])
                if body["status"] != "open":
                    return Page(json.dumps({"error": {"type": "invalid_request_error"}}), 400)
                body["status"] = "expired"
            case "GET", ["v1", "checkout", "sessions", name]:
                body = self.sessions[name]
            case "GET", ["v1", "invoice_payments"]:
                payment = {"type": "payment_intent", "payment_intent": f"pi_{given['invoice']}"}
                body = {"object": "list", "data": [{"payment": payment}]}
            case "GET", ["v1", *_, "sessions" | "subscriptions" | "invoices" as kind]:
                every = list(self.sessions.values()) if kind == "sessions" else getattr(self, kind)
                theirs = [one for one in reversed(every) if one["customer"] == given["customer"]]
                found = [one for one in theirs if given["status"] in ("all", one["status"])]
                body = {"object": "list", "data": found, "has_more": False, "url": path}
            case _:
                body = {"id": _new_id("cus"), "url": self.site.url + path}
        return Page(json.dumps(body), delay=self.delay)

    def _new_session(self, form):
        name = _new_id("cs")
        self.sessions[name] = {
            **{
                key: form[key] for key in ("mode", "customer", "client_reference_id", "success_url")
            },
            "id": name,
            "url": f"{self.site.url}/pay/{name}",
            "price": form["line_items[0][price]"],
            "status": "open",
            "payment_status": "unpaid",
            "payment_intent": _new_id("pi"),
            "metadata": {"tamis_credits": form["metadata[tamis_credits]"]},
        }
        return self.sessions[name]
