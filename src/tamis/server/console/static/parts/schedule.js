import { badge } from "./widgets.js";

export const scheduleOf = ({ every, cron, timezone }) =>
  cron ? `${cron} (${timezone ?? "UTC"})` : `every ${every ?? "1h"}`;

export function stateBadge({ paused, failing }) {
  if (paused) return badge("paused", "warn");
  return failing ? badge("failing", "bad") : badge("active", "good");
}
