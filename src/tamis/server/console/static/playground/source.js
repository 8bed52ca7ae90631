// The bar that says which page to open: a URL or a file, and how to fetch it.

import { fill, h } from "../parts/dom.js";
import { checkbox, input, labelled, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { button } from "../parts/widgets.js";

const LARGEST_FILE_MIB = 47;
const RENDERING = { auto: "When the page needs it", always: "Always", never: "Never" };

export class Source {
  url = "";
  file = null;
  savedFrom = "";
  render = "auto";
  wholePage = false;
  fresh = false;

  /** The page's part of a request, and the options for reading it. */
  async request() {
    const options = this.wholePage ? { onlyMainContent: false } : {};
    if (!this.file) {
      if (this.render !== "auto") options.render = this.render;
      if (this.fresh) options.maxAgeMs = 0;
      return { page: { url: this.url.trim() }, options };
    }
    const page = { file: await base64(this.file) };
    if (this.savedFrom.trim()) page.url = this.savedFrom.trim();
    if (this.file.type) page.contentType = this.file.type;
    return { page, options, fileName: this.file.name };
  }
}

async function base64(file) {
  if (!file.size) throw new Error(`${file.name} is empty.`);
  if (file.size > LARGEST_FILE_MIB * 2 ** 20)
    throw new Error(`${file.name} is over the limit of ${LARGEST_FILE_MIB} MiB.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** Gives the bar, and functions that open a file or a URL in it. */
export function sourceBar(source, run) {
  const bound = (name) => ({
    [typeof source[name] === "boolean" ? "checked" : "value"]: source[name],
    oninput: ({ target }) =>
      (source[name] = target.type === "checkbox" ? target.checked : target.value),
  });
  const chip = h("span");
  const url = input("url", {
    ...bound("url"),
    "aria-label": "URL",
    inputmode: "url",
    autofocus: true,
  });
  const savedFrom = input("savedFrom", { ...bound("savedFrom"), placeholder: "https://…" });
  function setFile(file) {
    source.file = file;
    url.required = !file;
    url.placeholder = file ? "or type a URL" : "https://example.com/product";
    fill(chip, file && h("span.badge", icon("file"), h("span.clip", file.name)));
  }
  function openFile(file, address = "") {
    if (!file) return;
    source.url = url.value = "";
    source.savedFrom = savedFrom.value = address;
    setFile(file);
    run();
  }
  function openUrl(address) {
    source.url = url.value = address;
    setFile(null);
    run();
  }
  const onchange = () => (openFile(chooser.files[0]), (chooser.value = ""));
  const chooser = h("input", { type: "file", hidden: true, onchange });
  const options = h(
    "div.options",
    { hidden: true },
    labelled("Use a browser", select(RENDERING, bound("render"))),
    labelled("A file was saved from", savedFrom),
    checkbox("Keep menus in the Markdown", bound("wholePage")),
    checkbox("Skip the cache", bound("fresh")),
  );
  const toggle = button(
    "Options",
    () => {
      options.hidden = !options.hidden;
      toggle.ariaExpanded = String(!options.hidden);
    },
    { icon: "options" },
  );
  url.addEventListener("input", () => setFile(null));
  setFile(source.file);
  const bar = h(
    "form.source-bar",
    { onsubmit: (event) => (event.preventDefault(), run()) },
    h(
      "div.row",
      h("div.address", chip, url),
      h("button.button.primary", "Run"),
      button("Open a file", () => chooser.click(), { icon: "file" }),
      toggle,
      chooser,
    ),
    options,
  );
  return { bar, openFile, openUrl };
}
