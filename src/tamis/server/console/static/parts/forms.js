import { fill, h } from "./dom.js";
import { busy, button, code, failure } from "./widgets.js";

export const TYPES = ["string", "number", "integer", "boolean", "url", "date"];

export const labelled = (text, control, hint) =>
  h("div.labelled", h("label", h("span", text), control), hint && h("small", hint));

export const input = (name, attributes) =>
  h("input", { name, autocomplete: "off", spellcheck: "false", ...attributes });

export const checkbox = (text, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), text);

/** `choices` is a list of values, or an object of value to text. */
export function select(choices, attributes) {
  const pairs = Array.isArray(choices)
    ? choices.map((choice) => [choice, choice])
    : Object.entries(choices);
  return h(
    "select",
    { ...attributes },
    pairs.map(([value, text]) => h("option", { value }, text)),
  );
}

export const items = (text, separator) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** `submit` is given the form's values. What it throws is shown in the form, which keeps them. */
export function form(content, verb, submit, { others, kind = "primary" } = {}) {
  const [problem, send] = [h("div"), h(`button.button.${kind}`, verb)];
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    const data = new FormData(event.target);
    busy(
      send,
      () => submit(Object.fromEntries(data), data),
      (error) => fill(problem, failure(error)),
    );
  };
  return h("form.form", { onsubmit }, content, problem, h("div.row.end", others, send));
}

export function dialog(title, content, kind = "") {
  const close = button("", () => box.close(), { kind: "quiet", icon: "close", label: "Close" });
  const box = h(
    `dialog.${kind}`,
    { "aria-label": title, onclose: () => box.remove() },
    h("h2", title),
    content,
    close,
  );
  document.body.append(box);
  box.showModal();
  return box;
}

export function formDialog(title, content, verb, submit, kind) {
  const others = button("Cancel", () => box.close());
  const send = async (...given) => {
    await submit(...given);
    box.close();
  };
  const box = dialog(title, form(content, verb, send, { others, kind }));
}

export const confirmed = (title, text, verb, work) =>
  formDialog(title, h("p", text), verb, work, "danger");

export const showSecret = (title, secret) =>
  dialog(title, [h("p.muted", "Copy it now. It is not shown again."), code(secret)]);

/** The inputs that say what a job or a watch takes from each page; `scrapeOf` reads them. */
export const scrapeInputs = (query) => [
  labelled(
    "Fields",
    input("fields", { value: query.get("fields"), placeholder: "title, price:number" }),
    "Leave empty for Markdown. An extractor taught with the same fields is used.",
  ),
  checkbox("Each page holds a list of records", { name: "list", checked: query.has("list") }),
];

export function scrapeOf({ fields, list }) {
  const named = items(fields, ",").map((item) => {
    const [, name = item, type = "string"] = item.match(/^(.*?)\s*:\s*([^:]*)$/) ?? [];
    if (!TYPES.includes(type.replace(/\[\]$/, ""))) {
      throw new Error(`“${item}”: the type must be one of ${TYPES.join(", ")}.`);
    }
    return [name, type];
  });
  return { fields: named.length ? Object.fromEntries(named) : undefined, list: Boolean(list) };
}
