// The panel of fields, with the next step of teaching.

import { h } from "../parts/dom.js";
import { TYPES, input, select } from "../parts/forms.js";
import { button } from "../parts/widgets.js";

function advice(lesson) {
  if (lesson.isTaught)
    return "Taught. Open another page of this site to run it, or click more values.";
  if (lesson.unpaired) return `Now click the ${lesson.unpaired.name} of another item.`;
  if (lesson.picks.length)
    return `Click more values${lesson.isList ? " in any item" : ""}, or teach these.`;
  if (lesson.fields.length)
    return "Open another page to extract these. To correct a value, click the right one.";
  if (lesson.isList) return "Click a value in one item, then the same value in another.";
  return "Click a value on the page and name it. Or type a name, and Tamis looks for it.";
}

export function fieldsPanel(lesson, { changed, teach, extract }) {
  const shape = (text, isList) => {
    const onchange = () => (lesson.setList(isList), changed(`#shape-${isList}`));
    const radio = h(`input#shape-${isList}`, {
      type: "radio",
      name: "shape",
      checked: lesson.isList === isList,
      onchange,
    });
    return h("label", radio, text);
  };
  const fieldRow = (field, at) => {
    const examples = lesson
      .picksOf(field.name)
      .map((pick) => pick.value)
      .join(" · ");
    const onchange = ({ target }) => {
      field.type = target.value;
      changed(`li:nth-child(${at + 1}) select`);
    };
    const drop = () => (lesson.removeField(field.name), changed("#new-field"));
    return h(
      "li",
      { "--hue": lesson.hue(field.name) },
      h("strong.field.clip", field.name),
      h("span.muted.clip", { title: examples }, examples),
      select(TYPES, { value: field.type, "aria-label": `Type of ${field.name}`, onchange }),
      button("", drop, { kind: "quiet.small", icon: "close", label: `Remove ${field.name}` }),
    );
  };
  const name = input("name", {
    id: "new-field",
    placeholder: "Add a field by name",
    "aria-label": "Add a field by name",
    maxlength: 200,
  });
  const addTyped = () => {
    const [, typed, type = "string"] = name.value
      .trim()
      .match(`^(.*?)(?:\\s*:\\s*(${TYPES.join("|")}))?$`);
    if (typed) lesson.addField(typed, type);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    addTyped();
    changed("#new-field");
  };
  const clear = () => {
    for (const field of lesson.fields) lesson.removeField(field.name);
    changed("#new-field");
  };
  const act =
    lesson.picks.length && !lesson.isTaught
      ? button("Teach extractor", () => (addTyped(), teach()), { kind: "primary" })
      : button("Extract", () => (addTyped(), extract()));
  act.id = "act";
  return [
    h(
      "div.bar",
      h("h2", "Fields"),
      lesson.fields.length > 1 && button("Clear", clear, { kind: "quiet.small" }),
      h(
        "div.segments",
        { role: "radiogroup", "aria-label": "Shape of the data" },
        shape("One record", false),
        shape("List", true),
      ),
    ),
    h(
      `p.advice.${lesson.isTaught || lesson.unpaired ? "urgent" : ""}`,
      { role: "status" },
      advice(lesson),
    ),
    h("ul.fields", lesson.fields.map(fieldRow)),
    h("form.row", { onsubmit }, name, act),
  ];
}
