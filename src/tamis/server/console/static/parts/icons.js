import { svg } from "./dom.js";

const PATHS = {
  playground: "M5 4l14 6.5-6 2-2.5 6.5z",
  extractors: "M4 5h16l-6 7.5V19l-4-2v-4.5z",
  jobs: "M12 4l8 4-8 4-8-4zM4 12l8 4 8-4M4 16l8 4 8-4",
  watches: "M3 12c4-8 14-8 18 0-4 8-14 8-18 0zM12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5",
  search: "M11 5a6 6 0 100 12 6 6 0 000-12zM15.5 15.5L20 20",
  usage: "M6 19v-7M12 19V5M18 19V9",
  requests: "M5 7h14M5 12h14M5 17h9",
  keys: "M8 12a4 4 0 100 8 4 4 0 000-8zM11 13l9-9M16 8l3 3",
  billing: "M4 6h16v12H4zM4 10h16M7 14.5h3",
  account: "M12 4a4 4 0 100 8 4 4 0 000-8zM5 20c1-7 13-7 14 0",
  plus: "M12 5v14M5 12h14",
  close: "M7 7l10 10M17 7L7 17",
  copy: "M9 9h10v11H9zM5 15V4h10",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  options: "M4 8h16M4 16h16M9 5v6M15 13v6",
  theme: "M19 14.5A7.5 7.5 0 019.5 5a7.5 7.5 0 109.5 9.5z",
  leave: "M10 5H5v14h5M10 12h10M16 8l4 4-4 4",
  shield: "M12 3l7 3v6c0 4-3 7-7 9-4-2-7-5-7-9V6z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
