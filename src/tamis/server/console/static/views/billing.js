import { get, post } from "../api.js";
import { h } from "../parts/dom.js";
import { count, number, when } from "../parts/format.js";
import { badge, button, card, empty, figures, heading, paged, table } from "../parts/widgets.js";

const leaveFor = async (path, body) => location.assign((await post(path, body)).url);

const planCard = ({ name, credits, recurring }) =>
  h(
    "div.plan",
    h("h3", name),
    h("strong", count(credits, "credit")),
    h("p.muted", recurring ? "each period, until you cancel" : "once"),
    button(
      recurring ? "Subscribe" : "Buy",
      () => leaveFor("/v1/billing/checkout", { plan: name }),
      { kind: "primary", label: `${recurring ? "Subscribe to" : "Buy"} ${name}` },
    ),
  );

const entries = (all) =>
  table(
    ["When", "Kind", "Note", "Credits"],
    all.map(({ at, kind, note, amount }) => [
      when(at),
      badge(kind, amount > 0 ? "good" : ""),
      note,
      `${amount > 0 ? "+" : ""}${number(amount)}`,
    ]),
  );

export default async function billing() {
  const [account, { plans }, ledger] = await Promise.all([
    get("/v1/account"),
    get("/v1/billing/plans"),
    paged(
      "/v1/account/ledger",
      "entries",
      entries,
      h("p.more", "Nothing has been granted or charged yet."),
    ),
  ]);
  const offer = plans.length
    ? [h("div.plans", plans.map(planCard)), h("p.note", "Stripe shows the price before you pay.")]
    : empty("billing", "No credit is on sale here", "Ask this server's operator for more.");
  return [
    heading(
      "Billing",
      "Only the model and residential fetches cost credits. The rest is free.",
      plans.length > 0 && button("Invoices and subscription", () => leaveFor("/v1/billing/portal")),
    ),
    figures({ Credits: number(account.credits), Subscription: account.subscription ?? "none" }),
    card("Buy credit", offer),
    card("Ledger", ledger),
  ];
}
