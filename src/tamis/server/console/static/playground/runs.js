// The playground's calls to the API.

import { post } from "../api.js";
import { receiptsOf } from "./results.js";

const MOST_MARKS = 3000;
const ABOUT_FIELDS = [
  "cannot_extract",
  "heal_limit",
  "invalid_request",
  "too_large",
  "unsupported_content",
];
const FORMATS = ["markdown", "rawHtml"];

/** When no data can be had, the page still comes, to teach on; `refusal` then says why. */
export async function scrape(given, asked) {
  const read = (wanted) =>
    post("/v1/scrape", { ...given.page, ...given.options, ...wanted, formats: FORMATS });
  let refusal;
  const reply = await read(asked).catch((error) => {
    if (!Object.keys(asked).length || !ABOUT_FIELDS.includes(error.code)) throw error;
    refusal = error;
    return read({});
  });
  const receipts = receiptsOf(reply.provenance).slice(0, MOST_MARKS);
  const preview = await post("/v1/console/page", {
    text: reply.rawHtml,
    url: reply.finalUrl,
    contentType: reply.metadata.contentType,
    selectors: receipts.map(({ receipt }) => receipt.selector),
  });
  const marks = receipts.flatMap(({ name, receipt }, index) => {
    const places = preview.marks[index].length ? preview.marks[index] : [null];
    return places.map((at) => ({ at, name, receipt, raw: receipt.raw }));
  });
  return { given, asked, reply, refusal, preview, marks };
}

export function teach({ page, options }, lesson) {
  const pages = [{ ...page, data: lesson.examples }];
  return post("/v1/extractors", { ...lesson.asked, pages, scrape: options });
}
