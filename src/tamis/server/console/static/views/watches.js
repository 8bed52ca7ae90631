import { get, post } from "../api.js";
import { h } from "../parts/dom.js";
import { shortUrl, when } from "../parts/format.js";
import { formDialog, input, labelled, scrapeInputs, scrapeOf, showSecret } from "../parts/forms.js";
import { scheduleOf, stateBadge } from "../parts/schedule.js";
import { button, card, empty, heading, table } from "../parts/widgets.js";
import { setAddress } from "../session.js";

function newWatch(query) {
  const content = [
    h(
      "div.pair",
      labelled(
        "URL",
        input("url", {
          required: true,
          value: query.get("url"),
          placeholder: "https://example.com/product",
        }),
      ),
      labelled("Check every", input("every", { required: true, value: "1h" }), "15m, 6h, 1d"),
    ),
    scrapeInputs(query),
    labelled(
      "Webhook",
      input("webhook", { placeholder: "https://…" }),
      "Optional. It is called with each change.",
    ),
  ];
  formDialog("Watch a page", content, "Start watching", async (given) => {
    const webhook = given.webhook.trim() ? { url: given.webhook.trim() } : undefined;
    const watch = await post("/v1/watches", {
      url: given.url.trim(),
      every: given.every.trim(),
      scrape: scrapeOf(given),
      webhook,
    });
    location.hash = `#/watches/${watch.id}`;
    if (webhook) showSecret("The webhook's signing secret", watch.webhookSecret);
  });
}

export default async function watchList({ query }) {
  const { watches } = await get("/v1/watches");
  const rows = watches.map((watch) => [
    h(
      "a",
      { href: `#/watches/${watch.id}` },
      shortUrl(watch.url),
      watch.urlCount > 1 && ` and ${watch.urlCount - 1} more`,
    ),
    stateBadge(watch),
    scheduleOf(watch),
    when(watch.lastRunAt),
    when(watch.nextRunAt),
  ]);
  if (query.has("url")) {
    setAddress("#/watches");
    newWatch(query);
  }
  const none = empty(
    "watches",
    "Nothing is watched yet",
    "Check a page on a schedule, and see what changed: a price, a list or its text.",
  );
  return [
    heading(
      "Watches",
      "Pages that are checked on a schedule.",
      button("New watch", () => newWatch(query), { kind: "primary", icon: "plus" }),
    ),
    card(
      "",
      rows.length ? table(["URL", "State", "Schedule", "Last check", "Next check"], rows) : none,
    ),
  ];
}
