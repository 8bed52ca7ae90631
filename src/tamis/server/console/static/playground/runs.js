// The playground's calls to the API.

import { post } from "../api.js";
import { receiptsOf } from "./results.js";

const MOST_MARKS = 3000;
const FORMATS = ["markdown", "rawHtml"];

/** When no data can be had, the page still comes, to teach on; `refusal` then says why. */
export async function scrape(given, asked) {
  const read = (wanted) => post("/v1/scrape", { ...given.page, ...given.options, ...wanted, formats: FORMATS });
  let refusal;
  const reply = await read(asked).catch((error) => {
    if (!["cannot_extract", "heal_limit"].includes(error.code)) throw error;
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
  const marks = receipts.flatMap(({ name, receipt }, index) =>
    preview.marks[index].map((at) => ({ at, name, receipt, raw: receipt.raw })));
  return { given, asked, reply, refusal, preview, marks };
}

export function teach({ page, options }, lesson) {
  const pages = [{ ...page, data: lesson.examples }];
  return post("/v1/extractors", { ...lesson.asked, pages, scrape: options });
}
