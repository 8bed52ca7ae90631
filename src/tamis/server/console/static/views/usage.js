import { get } from "../api.js";
import { stackedBars } from "../parts/charts.js";
import { h } from "../parts/dom.js";
import { TIERS, number } from "../parts/format.js";
import { badge, card, empty, figures, heading, link, table, tierBadge } from "../parts/widgets.js";

const [DAYS, DAY] = [30, 86_400_000];
const MEANINGS = {
  ...TIERS,
  failed: "The request failed. A paid step that delivered before that is still charged",
  other: "Paid steps outside a scrape, such as residential fetches for teaching",
};

const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

export default async function usageView() {
  const { usage, tokensSaved } = await get("/v1/account/usage");
  const tiers = Object.keys(MEANINGS).filter((tier) => usage.some((row) => row.tier === tier));
  const scraped = tiers.filter((tier) => tier !== "other");
  const columns = Array.from({ length: DAYS }, (_, at) => {
    const date = new Date(Date.now() - (DAYS - 1 - at) * DAY);
    const rows = usage.filter(({ day }) => date.toISOString().startsWith(day));
    return {
      name: date.toLocaleDateString(undefined, { day: "numeric", month: "short", timeZone: "UTC" }),
      parts: scraped.map((tier) => ({
        tier,
        value: sum(
          rows.filter((row) => row.tier === tier),
          "requests",
        ),
      })),
    };
  });
  const totals = tiers.map((tier) => {
    const rows = usage.filter((row) => row.tier === tier);
    return [
      scraped.includes(tier) ? tierBadge(tier) : badge(tier),
      h("span.muted.long", MEANINGS[tier]),
      ...["requests", "tokens", "credits"].map((name) => number(sum(rows, name))),
    ];
  });
  const none = empty(
    "usage",
    "No requests yet",
    "Each page that you scrape is counted here, by the tier that answered.",
    link("Open the playground", "#/playground"),
  );
  return [
    heading("Usage", "The last 30 days, in UTC."),
    figures({
      Requests: number(sum(usage, "requests")),
      "Credits spent": number(sum(usage, "credits")),
      "Model tokens": number(sum(usage, "tokens")),
      "Tokens saved, about": number(tokensSaved),
    }),
    card(
      "Requests by tier",
      usage.length
        ? [
            stackedBars("Requests a day, by tier", columns),
            table(["Tier", "Meaning", "Requests", "Tokens", "Credits"], totals),
          ]
        : none,
    ),
  ];
}
