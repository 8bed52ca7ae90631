import { h, svg } from "./dom.js";
import { moment, number } from "./format.js";

/** Round values that cover the range. */
function ticks(low, high, smallestStep = 0) {
  const rough = Math.max((high - low || Math.abs(high) / 10 || 1) / 4, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((times) => times * power >= rough) * power;
  const first = Math.floor(low / step) - (low === high && low ? 1 : 0);
  const last = Math.max(Math.ceil(high / step), first + 2);
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

const share = (value, low, high) => (high === low ? 50 : (100 * (value - low)) / (high - low));

function chart(label, scale, marks, captions) {
  const lines = scale.map((value) =>
    h(
      "div.gridline",
      { "--y": `${share(value, scale[0], scale.at(-1))}%` },
      h("span", number(value)),
    ),
  );
  const widest = Math.max(...scale.map((value) => number(value).length));
  return h(
    "figure.chart",
    { role: "img", "aria-label": label, "--gutter": `${widest + 2}ch` },
    h("div.plot", lines, marks),
    h(
      "figcaption",
      captions.map((text) => h("span", text)),
    ),
  );
}

/** `points` are `{at, value}`, the oldest first. */
export function lineChart(name, points) {
  const values = points.map(({ value }) => value);
  const scale = ticks(Math.min(...values), Math.max(...values));
  const [first, last] = [points[0], points.at(-1)];
  const placed = points.map(({ at, value }) => ({
    x: share(+new Date(at), +new Date(first.at), +new Date(last.at)),
    y: share(value, scale[0], scale.at(-1)),
    title: `${number(value)}, ${moment(at)}`,
  }));
  const line = placed.map(({ x, y }) => `${x},${100 - y}`).join(" ");
  const marks = [
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("polygon", { points: `${placed[0].x},100 ${line} ${placed.at(-1).x},100` }),
      svg("polyline", { points: line }),
    ),
    placed.map(({ x, y, title }) =>
      h(`i.dot.${placed.length > 60 ? "dense" : ""}`, { title, "--x": `${x}%`, "--y": `${y}%` }),
    ),
  ];
  const label = `${name} over time, from ${number(first.value)} to ${number(last.value)}`;
  return chart(label, scale, marks, [moment(first.at), moment(last.at)]);
}

/** `columns` are `{name, parts}`, and each part is `{tier, value}`. */
export function stackedBars(label, columns) {
  const totals = columns.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0));
  const scale = ticks(0, Math.max(...totals), 1);
  const bars = columns.map(({ name, parts }) =>
    h(
      "div",
      parts.map(({ tier, value }) =>
        h(`i.tier.${tier}`, {
          title: `${name}: ${number(value)} ${tier}`,
          "--y": `${share(value, 0, scale.at(-1))}%`,
        }),
      ),
    ),
  );
  const captions = [0, columns.length >> 1, -1].map((at) => columns.at(at).name);
  return chart(label, scale, h("div.bars", bars), captions);
}
