import { get } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { shortUrl, when } from "../parts/format.js";
import { live } from "../parts/live.js";
import { scheduleOf, stateBadges } from "../parts/schedule.js";
import { newWatchForm } from "../parts/watch-form.js";
import { button, card, empty, heading, table } from "../parts/widgets.js";
import { setAddress } from "../session.js";

const HEADS = ["URL", "State", "Schedule", "Last check", "Next check"];

const cellsOf = (watch) => [
  h(
    "a",
    { href: `#/watches/${watch.id}` },
    shortUrl(watch.url),
    watch.urlCount > 1 && ` and ${watch.urlCount - 1} more`,
  ),
  h("div.row.tight", stateBadges(watch)),
  scheduleOf(watch),
  when(watch.lastRunAt),
  when(watch.nextRunAt),
];

export default async function watchList({ query, signal }) {
  const list = card("");
  const none = empty(
    "watches",
    "Nothing is watched yet",
    "Check a page on a schedule, and see what changed: a price, a list or its text.",
  );
  const draw = ({ watches }) =>
    fill(list, watches.length ? table(HEADS, watches.map(cellsOf)) : none);
  const { problem } = await live(signal, () => get("/v1/watches"), draw);
  if (query.has("url") && !signal.aborted) {
    setAddress("#/watches");
    newWatchForm({
      url: query.get("url"),
      list: query.has("list"),
      typedFields: query.get("fields"),
    });
  }
  return [
    heading(
      "Watches",
      "Pages that are checked on a schedule.",
      button("New watch", newWatchForm, { kind: "primary", icon: "plus" }),
    ),
    problem,
    list,
  ];
}
