import { get, post } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { count, number, shortUrl } from "../parts/format.js";
import { input, select } from "../parts/forms.js";
import {
  badge,
  busy,
  card,
  empty,
  failure,
  heading,
  loading,
  outsideLink,
  playgroundLink,
  table,
  warnings,
} from "../parts/widgets.js";

const CATEGORIES = {
  "": "The web",
  github: "GitHub",
  code: "Code",
  research: "Research",
  reference: "Reference",
};
const RANGES = {
  "": "Any time",
  day: "Past day",
  week: "Past week",
  month: "Past month",
  year: "Past year",
};
const TONES = { ok: "good", failing: "bad", paused: "warn", unconfigured: "" };

// So that Back, from a result in the playground, finds the results again.
const kept = { given: {}, reply: null };

function found({ results, warnings: said, meta }) {
  const hits = results.map(({ url, title, snippet, sources }) =>
    h(
      "li",
      h("small.clip", shortUrl(url)),
      h("h3", outsideLink(url, title || url)),
      h("p", snippet),
      h(
        "div.row.tight",
        playgroundLink(url),
        sources.map((name) => badge(name)),
      ),
    ),
  );
  const receipt = `${count(results.length, "result")} in ${number(meta.elapsedMs)} ms${meta.cached ? ", from the cache" : ""}`;
  const none = empty("search", "No results", "Try other words, or a longer span of time.");
  return [
    warnings(said),
    card("", hits.length ? [h("ol.hits", hits), h("p.note", receipt)] : none),
  ];
}

export default async function search() {
  const { engines } = await get("/v1/search/engines");
  const invitation = card(
    "",
    empty(
      "search",
      "Search the web",
      "Results from several engines are merged. Open any of them in the playground.",
    ),
  );
  const output = h(
    "div.stack",
    { "aria-live": "polite" },
    kept.reply ? found(kept.reply) : invitation,
  );
  const send = h("button.button.primary", "Search");
  const onsubmit = (event) => {
    event.preventDefault();
    busy(
      send,
      async () => {
        const { query, category, range } = (kept.given = Object.fromEntries(
          new FormData(event.target),
        ));
        kept.reply = null;
        fill(output, loading("Searching…"));
        kept.reply = await post("/v1/search", {
          query,
          categories: category ? [category] : [],
          timeRange: range || null,
        });
        fill(output, found(kept.reply));
      },
      (error) => fill(output, failure(error)),
    );
  };
  const states = engines
    .filter(({ allowed }) => allowed)
    .map(({ name, kind, health, detail }) => [name, kind, badge(health, TONES[health]), detail]);
  return [
    heading("Search", "Find pages to read or extract from."),
    h(
      "form.row.source-bar",
      { onsubmit, role: "search" },
      h(
        "div.address",
        input("query", {
          required: true,
          autofocus: true,
          "aria-label": "Query",
          placeholder: "What are you looking for?",
          value: kept.given.query,
        }),
      ),
      select(CATEGORIES, { name: "category", "aria-label": "Where", value: kept.given.category }),
      select(RANGES, { name: "range", "aria-label": "When", value: kept.given.range }),
      send,
    ),
    output,
    h(
      "details.card",
      h("summary", count(states.length, "engine")),
      table(["Engine", "Kind", "Health", "Detail"], states),
    ),
  ];
}
