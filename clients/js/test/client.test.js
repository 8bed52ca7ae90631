// tests/doors/test_javascript.py starts a hosted server (TAMIS_URL) and a site (SITE_URL) for this.
// It also checks this file's types, so each `@ts-expect-error` is a test.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import test from "node:test";
import { Tamis, TamisError } from "tamis";

const site = process.env.SITE_URL;
const body = { email: "ada@mail.example", password: "correct horse battery" };
const { apiKey } = await new Tamis().request("post", "/v1/auth/register", { body });
const tamis = new Tamis({ apiKey: apiKey ?? undefined });

test("it reads a page, and extracts what it was taught", async () => {
  const page = await tamis.scrape({ url: `${site}/1` });
  assert.match(page.markdown ?? "", /# Kettle 1/);
  assert.equal(page.meta.tokens.toFixed(), "0");
  const fields = { title: "string", price: "number" };
  const { id } = await tamis.teach({
    fields,
    pages: [{ url: `${site}/1`, data: { title: "Kettle 1", price: 1.5 } }],
  });
  const { data, meta } = await tamis.scrape({ url: `${site}/2`, fields });
  assert.deepEqual([data, meta.extractor?.id], [{ title: "Kettle 2", price: 2.5 }, id]);
  assert.equal(await tamis.request("delete", "/v1/extractors/{id}", { path: { id } }), undefined);
  assert.deepEqual((await tamis.request("get", "/v1/extractors")).extractors, []);
});

test("it cuts a page into chunks", async () => {
  const html = "<h1>Tides</h1><p>See <a href='/t'>the table</a>.</p>";
  const page = await tamis.scrape({ html, formats: ["chunks"], chunkChars: 500, linkTargets: false });
  assert.deepEqual(page.chunks, [{ text: "# Tides\n\nSee the table.", headings: ["Tides"] }]);
});

test("it pages through a running job, failures included", async () => {
  const urls = ["1", "2", "3", "slow", "gone"].map((path) => `${site}/${path}`);
  const job = await tamis.batch({ urls }, { idempotencyKey: "once" });
  assert.equal((await tamis.batch({ urls }, { idempotencyKey: "once" })).id, job.id);
  const seen = [];
  for await (const result of tamis.results(job.id, { pageSize: 2 })) {
    seen.push("error" in result ? result.error.code : result.metadata.title);
  }
  assert.deepEqual(seen.sort(), ["Kettle 1", "Kettle 2", "Kettle 3", "Slow", "target_error"]);
  assert.equal((await tamis.job(job.id)).status, "completed");
  const rows = await tamis.records(job);
  assert.deepEqual(rows.map(({ url }) => url), urls);
  assert.deepEqual(Object.keys(rows[4]), ["url", "title", "markdown", "fetchedAt", "error"]);
  assert.deepEqual([rows[3].title, rows[3].error, rows[4].title], ["Slow", null, null]);
  assert.equal((await tamis.retry(job)).status, "completed");
});

test("it maps, crawls, watches, searches and reads the account", async () => {
  assert.ok((await tamis.map({ url: `${site}/1` })).links.some(({ url }) => url === `${site}/1`));
  assert.equal((await tamis.crawl({ url: `${site}/1`, limit: 1 })).kind, "crawl");
  const { id } = await tamis.watch({ url: `${site}/1`, every: "1d" });
  assert.ok(
    (await tamis.request("patch", "/v1/watches/{id}", { path: { id }, body: { paused: true } }))
      .paused,
  );
  assert.equal((await tamis.search({ query: "kettle" })).results[0].title, "Kettle guide");
  assert.equal((await tamis.request("get", "/v1/account")).credits.toFixed(), "0");
});

test("failures are typed", async () => {
  const error = await tamis.scrape({ url: `${site}/gone` }).catch((thrown) => thrown);
  assert.ok(error instanceof TamisError && error.requestId);
  assert.deepEqual([error.code, error.status, error.details.status], ["target_error", 502, 404]);
  // @ts-expect-error: there is no such code
  assert.ok(error.code !== "target-error");
  // @ts-expect-error: there is no such format
  await assert.rejects(tamis.scrape({ url: site, formats: ["pdf"] }), { code: "invalid_request" });
  // @ts-expect-error: there is no such route
  await assert.rejects(tamis.request("get", "/v1/nothing"), { code: "not_found" });
  // @ts-expect-error: it needs a body
  await assert.rejects(tamis.request("post", "/v1/account/keys"), { code: "invalid_request" });
  await assert.rejects(tamis.job("../account"), { code: "not_found" });
  await assert.rejects(tamis.job(".."), TypeError);
  await assert.rejects(new Tamis().job("any"), { code: "unauthorized", retryable: false });
  await assert.rejects(tamis.job("any", { signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("a server that hangs up, or is not Tamis, is unavailable", async () => {
  await assert.rejects(new Tamis({ url: site }).job("any"), { code: "unavailable", status: 404 });
  const rude = createServer((request) => request.socket.destroy());
  await new Promise((listening) => rude.listen(0, "127.0.0.1", () => listening(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (rude.address());
  await assert.rejects(new Tamis({ url: `http://127.0.0.1:${port}` }).job("any"), {
    code: "unavailable",
    retryable: true,
  });
  rude.close();
});
