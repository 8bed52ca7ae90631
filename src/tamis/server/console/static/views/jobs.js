import { get, post } from "../api.js";
import { fill, h, repeat } from "../parts/dom.js";
import { shortUrl, when } from "../parts/format.js";
import {
  checkbox,
  formDialog,
  input,
  items,
  labelled,
  scrapeInputs,
  scrapeOf,
} from "../parts/forms.js";
import { isActive, progressBar, statusBadge } from "../parts/progress.js";
import { button, card, empty, failure, heading, table } from "../parts/widgets.js";
import { setAddress } from "../session.js";

async function start(path, request) {
  location.hash = `#/jobs/${(await post(path, request)).id}`;
}

function newCrawl(query) {
  const content = [
    labelled(
      "Start URL",
      input("url", {
        required: true,
        value: query.get("url"),
        placeholder: "https://example.com/docs",
      }),
    ),
    h(
      "div.pair",
      labelled("Only these paths", input("paths", { placeholder: "/docs/*, /blog/*" })),
      labelled(
        "Most pages",
        input("limit", { type: "number", min: 1, max: 100000, value: 100, required: true }),
      ),
    ),
    scrapeInputs(query),
    checkbox("Follow only the list's next-page links", {
      name: "paginate",
      checked: query.has("list"),
    }),
  ];
  formDialog("Crawl a site", content, "Start crawl", (given) =>
    start("/v1/crawls", {
      url: given.url.trim(),
      limit: Number(given.limit),
      includePaths: items(given.paths, ","),
      paginate: Boolean(given.paginate),
      scrape: scrapeOf(given),
    }),
  );
}

function newBatch(query) {
  const content = [
    labelled("URLs", h("textarea", { name: "urls", rows: 6, required: true }), "One a line."),
    scrapeInputs(query),
  ];
  formDialog("Scrape a list of URLs", content, "Start batch", (given) =>
    start("/v1/batches", { urls: items(given.urls, "\n"), scrape: scrapeOf(given) }),
  );
}

export default async function jobList({ query, signal }) {
  const { jobs } = await get("/v1/jobs");
  const problem = h("div");
  const live = new Map(
    jobs.map((job) => [job.id, [h("div", statusBadge(job)), h("div", progressBar(job))]]),
  );
  const rows = jobs.map((job) => [
    h("a", { href: `#/jobs/${job.id}` }, shortUrl(job.url)),
    job.kind,
    ...live.get(job.id),
    when(job.createdAt),
  ]);
  const update = async () => {
    const known = (await get("/v1/jobs")).jobs.filter((job) => live.has(job.id));
    for (const job of known) {
      fill(live.get(job.id)[0], statusBadge(job));
      fill(live.get(job.id)[1], progressBar(job));
    }
    fill(problem);
    return known.some(isActive);
  };
  if (jobs.some(isActive)) repeat(signal, 1500, update, (error) => fill(problem, failure(error)));
  if (query.has("url")) {
    setAddress("#/jobs");
    newCrawl(query);
  }
  const none = empty(
    "jobs",
    "No jobs yet",
    "Crawl a site, or scrape a list of URLs. A job goes on when you close this tab.",
  );
  return [
    heading(
      "Jobs",
      "Crawls and batches, with their results.",
      button("New batch", () => newBatch(query)),
      button("New crawl", () => newCrawl(query), { kind: "primary", icon: "plus" }),
    ),
    problem,
    card("", rows.length ? table(["URL", "Kind", "Status", "Progress", "Started"], rows) : none),
  ];
}
