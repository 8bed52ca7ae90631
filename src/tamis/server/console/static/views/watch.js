import { call, get, pageOf, post, remove } from "../api.js";
import { lineChart } from "../parts/charts.js";
import { fill, h, refresh } from "../parts/dom.js";
import { leaves, moment, shortUrl, shown, when } from "../parts/format.js";
import { confirmed, select } from "../parts/forms.js";
import { scheduleOf, stateBadge } from "../parts/schedule.js";
import {
  badge,
  button,
  card,
  empty,
  failure,
  figures,
  heading,
  paged,
  table,
  toast,
} from "../parts/widgets.js";

const PLOTTED = 500;
const LINE_TAGS = { "+": "ins", "-": "del", "@": "span.faint" };

/** The points of each number in the readings, by a name for it. */
function seriesOf(watch, readings) {
  const series = new Map();
  for (const { at, url, data } of readings.toReversed()) {
    for (const record of [data ?? []].flat()) {
      const item =
        Array.isArray(data) &&
        (record[watch.key] ?? Object.values(record).find((value) => typeof value === "string"));
      for (const [field, value] of leaves(record).filter(([, leaf]) => typeof leaf === "number")) {
        const name = [field, item, watch.urlCount > 1 && shortUrl(url)].filter(Boolean).join(" · ");
        if (!series.has(name)) series.set(name, []);
        series.get(name).push({ at, value });
      }
    }
  }
  return series;
}

function plot(series) {
  const area = h("div");
  const draw = () => fill(area, lineChart(choice.value, series.get(choice.value)));
  const choice = select([...series.keys()], { "aria-label": "Field to plot", onchange: draw });
  draw();
  return card(["Over time", choice], area);
}

function change({ at, url, diff }) {
  const side = (tag, value) => (value == null ? h("span.faint", "–") : h(tag, shown(value)));
  const body =
    typeof diff === "string"
      ? h(
          "pre.diff",
          diff
            .split("\n")
            .slice(2)
            .map((line) => h(LINE_TAGS[line[0]] ?? "span", line)),
        )
      : table(
          ["Field", "Before", "After"],
          diff.map(({ path, before, after }) => [
            h("code", path),
            side("del", before),
            side("ins", after),
          ]),
        );
  return h("article.change", h("p.note", h("strong", moment(at)), ` ${shortUrl(url)}`), body);
}

function checkCells({ at, changed, error, data }) {
  const outcome = error
    ? badge(error.code, "bad")
    : badge(changed ? "changed" : "no change", changed ? "info" : "");
  return [when(at), outcome, h("span.summary", error?.message ?? (data && JSON.stringify(data)))];
}

export default async function watchView({ id }) {
  const path = `/v1/watches/${id}`;
  const unchanged = empty(
    "watches",
    "No changes yet",
    "When a check finds something new, the difference is shown here.",
  );
  const [watch, { readings }, changes] = await Promise.all([
    get(path),
    pageOf(`${path}/readings`, null, PLOTTED),
    paged(`${path}/changes`, "changes", (all) => all.map(change), unchanged),
  ]);
  const check = async () => {
    const { changed, failures } = await post(`${path}/run`);
    toast(
      failures.length
        ? failure(failures[0].error)
        : changed
          ? "It has changed"
          : "Nothing has changed",
    );
    refresh();
  };
  const pause = () => call("PATCH", path, { paused: !watch.paused }).then(refresh);
  const drop = () =>
    confirmed("Delete this watch?", "Its history goes with it.", "Delete", async () => {
      await remove(path);
      location.hash = "#/watches";
    });
  const series = seriesOf(watch, readings);
  return [
    heading(
      shortUrl(watch.url),
      `Checked ${watch.cron ? "at " : ""}${scheduleOf(watch)}`,
      button("Check now", check, { kind: "primary" }),
      button(watch.paused ? "Resume" : "Pause", pause),
      button("Delete", drop, { kind: "danger" }),
    ),
    figures({
      State: stateBadge(watch),
      Pages: watch.urlCount,
      "Last check": when(watch.lastRunAt),
      "Next check": when(watch.nextRunAt),
    }),
    series.size > 0 && plot(series),
    card("Changes", changes),
    readings.length > 0 &&
      card(
        "Latest checks",
        table(["When", "Outcome", "Reading"], readings.slice(0, 10).map(checkCells)),
      ),
  ];
}
