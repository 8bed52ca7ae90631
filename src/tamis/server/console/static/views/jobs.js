import { get } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { shortUrl, when } from "../parts/format.js";
import { batchForm, crawlForm } from "../parts/job-forms.js";
import { live } from "../parts/live.js";
import { isActive, progressBar, statusBadge } from "../parts/progress.js";
import { button, card, empty, heading, table } from "../parts/widgets.js";
import { setAddress } from "../session.js";

const cellsOf = (job) => [
  h("a", { href: `#/jobs/${job.id}` }, shortUrl(job.url)),
  statusBadge(job),
  progressBar(job),
  job.kind,
  when(job.createdAt),
];

export default async function jobList({ query, signal }) {
  const list = card("");
  const none = empty(
    "jobs",
    "No jobs yet",
    "Crawl a site, or scrape a list of URLs. A job goes on when you close this tab.",
  );
  const draw = ({ jobs }) =>
    fill(
      list,
      jobs.length ? table(["URL", "Status", "Read", "Kind", "Started"], jobs.map(cellsOf)) : none,
    );
  const { problem } = await live(
    signal,
    () => get("/v1/jobs"),
    draw,
    ({ jobs }) => jobs.some(isActive),
  );
  if (query.has("url") && !signal.aborted) {
    setAddress("#/jobs");
    const list = query.has("list");
    const request = { url: query.get("url"), paginate: list, scrape: { list } };
    crawlForm({ request, typedFields: query.get("fields") });
  }
  return [
    heading(
      "Jobs",
      "Crawls and batches, with their results.",
      button("New batch", batchForm),
      button("New crawl", crawlForm, { kind: "primary", icon: "plus" }),
    ),
    problem,
    list,
  ];
}
