import { number, shortUrl, when } from "../parts/format.js";
import { badge, card, empty, heading, paged, table, tierBadge } from "../parts/widgets.js";

const cells = ({ at, url, tier, network, tokens, credits, outcome }) => [
  when(at),
  url ? shortUrl(url) : "a given page",
  badge(outcome, outcome === "ok" ? "good" : "bad"),
  tier && tierBadge(tier),
  network,
  number(tokens),
  number(credits),
];

export default async function requestLog() {
  const draw = (requests) =>
    table(["When", "Page", "Outcome", "Tier", "Network", "Tokens", "Credits"], requests.map(cells));
  const none = empty("requests", "No requests yet", "Every page that you scrape is listed here.");
  return [
    heading("Requests", "Every page scraped in the last 30 days."),
    card("", await paged("/v1/account/requests", "requests", draw, none)),
  ];
}
