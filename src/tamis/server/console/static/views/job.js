import { get, pageOf, post, remove } from "../api.js";
import { fill, h, repeat } from "../parts/dom.js";
import { csv, download } from "../parts/downloads.js";
import { count, json, number, shortUrl, when } from "../parts/format.js";
import { confirmed, dialog } from "../parts/forms.js";
import { markdownFrame } from "../parts/frame.js";
import { isActive, progressBar, statusBadge } from "../parts/progress.js";
import {
  badge,
  button,
  card,
  code,
  failure,
  figures,
  heading,
  outsideLink,
  row,
  table,
  tierBadge,
  warnings,
} from "../parts/widgets.js";

const AT_ONCE = 100;
const ENDINGS = {
  limit: "It stopped at its limit of pages.",
  max_depth: "It stopped at its greatest depth.",
  repeated_page: "It stopped when a page came again.",
  time_limit: "It ran out of time.",
  size_limit: "It stopped at the limit of size.",
};

function resultCells(result) {
  const { url, error, data, markdown, metadata, meta } = result;
  if (error) return [outsideLink(url), badge(error.code, "bad"), error.message, ""];
  const open = async () =>
    dialog(
      shortUrl(url),
      data === undefined && markdown
        ? await markdownFrame(markdown, url)
        : code(json(data ?? result)),
      "wide",
    );
  const summary = Array.isArray(data)
    ? count(data.length, "record")
    : data
      ? JSON.stringify(data)
      : metadata.title;
  return [
    outsideLink(url),
    tierBadge(meta.tier),
    h("span.summary", summary),
    button("View", open, { kind: "small" }),
  ];
}

/** All that there is so far. */
async function allResults(path) {
  const results = [];
  for (let cursor = "0"; cursor;) {
    const page = await pageOf(`${path}/results`, cursor, 1000);
    results.push(...page.results);
    cursor = page.results.length && page.nextCursor;
  }
  return results;
}

export default async function jobView({ id, signal }) {
  const path = `/v1/jobs/${id}`;
  const [state, problem, more] = [h("div.stack"), h("div"), h("p.more")];
  const results = table(["Page", "Tier", "Result", ""], []);
  const rows = results.querySelector("tbody");
  const cancel = button("Cancel job", async () => show(await post(`${path}/cancel`)));
  let [cursor, wanted] = ["0", AT_ONCE];

  function show(job) {
    cancel.hidden = !isActive(job);
    fill(
      state,
      figures({
        Status: statusBadge(job),
        Completed: number(job.completed),
        Failed: number(job.failed),
        Started: when(job.createdAt),
        Expires: when(job.expiresAt),
      }),
      progressBar(job),
      warnings([ENDINGS[job.stopReason], ...job.warnings].filter(Boolean)),
    );
  }

  async function update() {
    const [job, from] = [await get(path), cursor];
    if (from && rows.children.length < wanted) {
      const page = await pageOf(`${path}/results`, from, wanted - rows.children.length);
      // "Show more" and the timer may both have asked.
      if (from === cursor) {
        rows.append(...page.results.map((result) => row(resultCells(result))));
        cursor = page.nextCursor;
      }
    }
    show(job);
    fill(problem);
    const hasMore = rows.children.length >= wanted && job.completed + job.failed > wanted;
    const nothing =
      !rows.children.length &&
      (isActive(job) ? "Waiting for the first page…" : "This job has no results.");
    fill(more, hasMore ? showMore : nothing);
    return job;
  }

  const showMore = button("Show more", () => ((wanted += AT_ONCE), update()));
  const job = await update();
  if (isActive(job))
    repeat(
      signal,
      700,
      async () => isActive(await update()),
      (error) => fill(problem, failure(error)),
    );
  const saver = (text, suffix, write) =>
    button(text, async () => download(`${job.id}.${suffix}`, write(await allResults(path))), {
      icon: "download",
      label: `Download ${text}`,
    });
  const drop = () =>
    confirmed("Delete this job?", "Its results go with it.", "Delete", async () => {
      await remove(path);
      location.hash = "#/jobs";
    });
  return [
    heading(
      shortUrl(job.url),
      `${job.kind === "crawl" ? "Crawl" : "Batch"} ${job.id}`,
      saver("CSV", "csv", csv),
      saver("JSON Lines", "jsonl", (all) => all.map((result) => `${JSON.stringify(result)}\n`)),
      cancel,
      button("Delete", drop, { kind: "danger" }),
    ),
    problem,
    state,
    card("Results", results, more),
  ];
}
