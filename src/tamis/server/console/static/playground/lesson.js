// The fields that are asked for, and the examples that were clicked on the current page.

const HUES = [172, 35, 265, 210, 335, 95, 15, 300];

const FORMATS = { uri: "url", date: "date" };

/** A field keeps its JSON Schema only if a type's name cannot say it all. */
function fieldOf(name, schema) {
  const one = schema.items ?? schema;
  const type = (FORMATS[one.format] ?? one.type) + (schema.items ? "[]" : "");
  const isPlain = !schema.description && !one.properties && one.format !== "date-time";
  return isPlain ? { name, type } : { name, type, schema };
}

export class Lesson {
  fields = []; // {name, type}
  picks = []; // {name, value, at, record}: `at` is a node's position, and so is a list's `record`
  isList = false;
  isTaught = false; // nothing has changed since the picks were taught

  /** The fields of a stored extractor. */
  static of({ fields, list }) {
    const named = Object.entries((list ? fields.items : fields).properties ?? {});
    return Object.assign(new Lesson(), {
      isList: list,
      fields: named.map(([name, schema]) => fieldOf(name, schema)),
    });
  }

  hue(name) {
    return HUES[
      Math.max(
        this.fields.findIndex((field) => field.name === name),
        0,
      ) % HUES.length
    ];
  }

  picksOf(name) {
    return this.picks.filter((pick) => pick.name === name);
  }

  /** While a list has one item, its first pick waits for its like in another. */
  get unpaired() {
    const [first] = this.picks;
    return this.isList && this.picks.every((pick) => pick.record === first.record) ? first : null;
  }

  addField(name, type) {
    const known = this.fields.find((field) => field.name === name);
    if (known) known.type = type;
    else this.fields.push({ name, type });
  }

  removeField(name) {
    this.fields = this.fields.filter((field) => field.name !== name);
    this.picks = this.picks.filter((pick) => pick.name !== name);
  }

  /** A second pick for one field of one record corrects the first. */
  addPick(pick) {
    const isSame = (old) => old.name === pick.name && (!this.isList || old.record === pick.record);
    const at = this.picks.findIndex(isSame);
    this.picks[at < 0 ? this.picks.length : at] = pick;
  }

  /** What has been picked so far becomes one record. */
  setList(isList) {
    const record = this.picks[0]?.record;
    this.picks = this.picks.filter((pick) => !this.isList || pick.record === record);
    for (const pick of this.picks) pick.record = record;
    this.isList = isList;
  }

  /** The options of a scrape. */
  get asked() {
    const fields = Object.fromEntries(
      this.fields.map(({ name, type, schema }) => [name, schema ?? type]),
    );
    return { ...(this.fields.length && { fields }), ...(this.isList && { list: true }) };
  }

  /** The `data` of an example page. */
  get examples() {
    const valuesOf = (picks) => Object.fromEntries(picks.map(({ name, value }) => [name, value]));
    if (!this.isList) return valuesOf(this.picks);
    const records = [...new Set(this.picks.map((pick) => pick.record))];
    return records.map((record) => valuesOf(this.picks.filter((pick) => pick.record === record)));
  }
}
