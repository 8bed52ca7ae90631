import { get } from "../api.js";
import { h } from "../parts/dom.js";
import { when } from "../parts/format.js";
import { fieldsOf, healthOf, siteOf } from "../parts/health.js";
import { badge, card, empty, heading, link, table } from "../parts/widgets.js";

export default async function extractorList() {
  const { extractors, health } = await get("/v1/extractors");
  const rows = extractors.map((extractor) => {
    const { badges } = healthOf(extractor, health[extractor.id]);
    return [
      h("a", { href: `#/extractors/${extractor.id}` }, siteOf(extractor)),
      h("div.row.tight", badges),
      h(
        "div.row.tight",
        extractor.list && badge("list", "info"),
        fieldsOf(extractor).map((name) => badge(name)),
      ),
      extractor.variants.length,
      `v${extractor.version}`,
      when(extractor.updatedAt),
    ];
  });
  const none = empty(
    "extractors",
    "No extractors yet",
    "Click a few values on a page to teach one. It then runs on the whole site, with no model.",
    link("Open the playground", "#/playground"),
  );
  return [
    heading("Extractors", "What Tamis has learnt about each site."),
    card(
      "",
      rows.length
        ? table(["Site", "Health", "Fields", "Variants", "Version", "Changed"], rows)
        : none,
    ),
  ];
}
