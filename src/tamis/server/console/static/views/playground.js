import { get, session } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { json } from "../parts/format.js";
import { markdownFrame } from "../parts/frame.js";
import { icon } from "../parts/icons.js";
import {
  button,
  code,
  empty,
  failure,
  heading,
  link,
  loading,
  tabs,
  toast,
  warnings,
} from "../parts/widgets.js";
import { fieldsPanel } from "../playground/fields.js";
import { Lesson } from "../playground/lesson.js";
import { dataPanel, receiptLine } from "../playground/results.js";
import { scrape, teach } from "../playground/runs.js";
import { SNIPPETS } from "../playground/snippets.js";
import { Source, sourceBar } from "../playground/source.js";
import { Stage } from "../playground/stage.js";
import { itemsOf, onPick } from "../playground/teaching.js";

// The work in hand outlasts a visit to another view.
const kept = { source: new Source(), lesson: new Lesson(), result: null, tab: "Data", turn: 0 };

export default async function playground({ query, signal }) {
  const [status, problems, body] = [
    h("div.receipt", { role: "status" }),
    h("div.stack"),
    h("div.workbench"),
  ];
  const [fields, output] = [h("section.card.teach"), h("section.card.output")];
  let stage;

  async function run(before) {
    const turn = ++kept.turn;
    const isCurrent = () => turn === kept.turn && !signal.aborted;
    fill(problems);
    fill(status, loading(before ? "Teaching…" : "Reading the page…"));
    try {
      const given = before ? kept.result.given : await kept.source.request();
      const said = (await before?.(given)) ?? [];
      const result = await scrape(given, kept.lesson.asked);
      if (!isCurrent()) return;
      // Picks are positions in one page. They stay while it does, so that more can join them.
      if (result.reply.rawHtml !== kept.result?.reply.rawHtml) kept.lesson.picks = [];
      kept.lesson.isTaught =
        Boolean(before) || (kept.lesson.isTaught && kept.lesson.picks.length > 0);
      kept.result = result;
      draw(said);
    } catch (error) {
      if (!isCurrent()) return;
      if (!before) kept.result = null;
      if (!before) fill(body);
      fill(status);
      fill(problems, failure(error));
    }
  }

  function changed(focused) {
    kept.lesson.isTaught = false;
    drawFields(focused);
    highlight(stage);
  }

  function drawFields(focused) {
    const teachPicks = () => run(async (given) => (await teach(given, kept.lesson)).warnings);
    fill(fields, fieldsPanel(kept.lesson, { changed, teach: teachPicks, extract: () => run() }));
    if (focused) fields.querySelector(focused).focus({ preventScroll: true });
  }

  function draw(said = []) {
    const { reply, refusal, preview, marks, given } = kept.result;
    const focused = fields.contains(document.activeElement) && "#act";
    const scrolled = kept.lesson.picks.length ? stage?.page?.defaultView?.scrollY : null;
    const actions = { changed, open: !given.fileName && openUrl };
    const picked = (element, selected) => onPick(stage, kept.lesson, element, selected, actions);
    stage = new Stage(preview.nodes, picked, () => {
      if (scrolled != null) stage.page.defaultView.scrollTo(0, scrolled);
      highlight(stage);
    });
    const reveal = (receipt) => {
      body.querySelector("[role=tab]").click();
      const mark = marks.find((one) => one.receipt === receipt);
      if (!mark || !stage.reveal(mark))
        toast("This value is in the page's source, not in its visible text");
    };
    const cut = preview.cut ? ["This page is very long, so only its start is shown."] : [];
    fill(status, receiptLine(reply));
    fill(problems, refusal && failure(refusal), warnings([...said, ...reply.warnings, ...cut]));
    fill(output, outputTabs(reveal));
    fill(body, h("section.card.viewer", pageTabs(stage, reply)), h("div.side", fields, output));
    drawFields(focused);
  }

  if (query.has("url") || query.has("extractor")) {
    const id = query.get("extractor");
    Object.assign(kept, {
      source: Object.assign(new Source(), { url: query.get("url") ?? "" }),
      lesson: id ? Lesson.of(await get(`/v1/extractors/${encodeURIComponent(id)}`)) : new Lesson(),
      result: null,
    });
    history.replaceState(null, "", "#/playground");
  }
  const { bar, openFile, openUrl } = sourceBar(kept.source, () => run());
  if (kept.result) draw();
  else fill(body, welcome(openFile));
  // Another site can link here too, and must not start a fetch.
  if (query.has("url") && sessionStorage.getItem("tamis.open") === query.get("url")) run();
  const ondragover = (event) => event.preventDefault();
  const ondrop = (event) =>
    event.dataTransfer.files.length &&
    (event.preventDefault(), openFile(event.dataTransfer.files[0]));
  return h(
    "div.playground",
    { ondragover, ondrop },
    heading("Playground", "Open a page, click what you want, and Tamis learns the site."),
    bar,
    status,
    problems,
    body,
  );
}

/** Once taught, the receipts say where values came from. Until then, the clicks do. */
function highlight(stage) {
  const { lesson, result } = kept;
  const picks = lesson.isTaught ? [] : lesson.picks;
  const stands = ({ name }) =>
    !picks.some((pick) => pick.name === name) &&
    (!result.asked.fields || lesson.fields.some((field) => field.name === name));
  const items = lesson.isList && picks.length && !lesson.unpaired ? itemsOf(stage, lesson) : [];
  const positions = new Map(items.length ? stage.elements.map((element, at) => [element, at]) : []);
  const others = items.map((item) => ({ at: positions.get(item), name: picks[0].name }));
  const marks = [...result.marks.filter(stands), ...others, ...picks];
  stage.highlight(marks.map((mark) => ({ ...mark, hue: lesson.hue(mark.name) })));
}

function welcome(openFile) {
  const sample = (text, name) =>
    button(text, async () => {
      const page = await (await fetch(`console/samples/${name}.html`)).blob();
      kept.lesson = new Lesson();
      openFile(
        new File([page], `${name}.html`, { type: "text/html" }),
        `https://shop.example/${name}`,
      );
    });
  return h(
    "section.card.welcome",
    empty(
      "playground",
      "Start with a page",
      "Enter a URL, or drop a saved page or PDF here. You get its Markdown at once, and typed data after a few clicks.",
      sample("Try a product page", "product"),
      sample("Try a list", "catalogue"),
    ),
  );
}

function pageTabs(stage, reply) {
  const rendered = h("div.fill");
  const onChoose = async (title) => {
    if (title !== "Markdown" || rendered.querySelector("iframe, .loading")) return;
    fill(rendered, loading());
    fill(rendered, await markdownFrame(reply.markdown, reply.finalUrl).catch(failure));
  };
  const keys = h(
    "p.note",
    h("kbd", "↑"),
    h("kbd", "↓"),
    " move between values, ",
    h("kbd", "Enter"),
    " picks. Drag to take part of a text.",
  );
  const aside = h(
    "span.faint.safe",
    { title: "The page's scripts, styles and images are not loaded" },
    icon("shield"),
    "Sandboxed",
  );
  const panels = {
    Page: [h("div.fill", stage.frame), keys],
    Markdown: rendered,
    "Markdown source": code(reply.markdown),
  };
  return tabs("Views of the page", panels, { onChoose, aside });
}

function outputTabs(reveal) {
  const { reply, given, asked } = kept.result;
  const { rawHtml, markdown, ...rest } = reply;
  const { file, ...page } = given.page;
  const call = {
    server: new URL(".", location.href).href.slice(0, -1),
    needsKey: session.mode.needsKey,
    request: { ...page, ...(!file && { url: reply.url }), ...asked, ...given.options },
    fileName: given.fileName,
  };
  const keyNote = () =>
    call.needsKey && h("p.note", "Set TAMIS_API_KEY in your environment first.");
  const snippets = Object.entries(SNIPPETS).map(([title, write]) => [
    title,
    [code(write(call)), keyNote()],
  ]);
  const data =
    reply.data === undefined
      ? empty(
          "extractors",
          "No data yet",
          "Add fields, and their values appear here with where each came from.",
        )
      : [dataPanel(reply, kept.lesson, reveal), !file && nextSteps(reply.url, asked)];
  const panels = {
    Data: data,
    JSON: code(json(reply.data ?? rest)),
    ...Object.fromEntries(snippets),
  };
  return tabs("Results", panels, { chosen: kept.tab, onChoose: (title) => (kept.tab = title) });
}

function nextSteps(url, { fields = {}, list }) {
  const named = Object.entries(fields)
    .map((field) => field.join(":"))
    .join(", ");
  const query = new URLSearchParams({ url, fields: named, ...(list && { list }) });
  return h(
    "div.row.next",
    link("Crawl with these fields", `#/jobs?${query}`),
    link("Watch for changes", `#/watches?${query}`),
  );
}
