import { h } from "./dom.js";
import { number } from "./format.js";
import { badge } from "./widgets.js";

const TONES = { queued: "", running: "info", completed: "good", failed: "bad", cancelled: "warn" };

export const isActive = ({ status }) => status === "queued" || status === "running";
export const statusBadge = ({ status }) => badge(status, TONES[status]);

export function progressBar({ completed, failed, total }) {
  const done = completed + failed;
  return h(
    "div.progress",
    h("progress", { max: Math.max(total, 1), value: done, "aria-label": "Pages done" }),
    h("span", `${number(done)} of ${number(total)}`),
  );
}
