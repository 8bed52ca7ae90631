import { get, post, remove } from "../api.js";
import { h, refresh } from "../parts/dom.js";
import { when } from "../parts/format.js";
import { checkbox, confirmed, formDialog, input, labelled, showSecret } from "../parts/forms.js";
import { badge, button, card, empty, heading, table } from "../parts/widgets.js";

const PATH = "/v1/account/keys";
const USUAL_SCOPES = {
  scrape: "pages, maps and extractors",
  search: "web search",
  jobs: "crawls and batches",
  watches: "scheduled checks",
};
const STRONG_SCOPES = {
  residential: "paid residential fetches",
  account: "keys, billing and deletion",
};

function newKey() {
  const boxes = (scopes, checked) =>
    Object.entries(scopes).map(([value, about]) =>
      checkbox([value, h("span.faint", about)], { name: "scopes", value, checked }),
    );
  const content = [
    labelled("Name", input("name", { required: true, maxlength: 100, placeholder: "production" })),
    h("fieldset", h("legend", "Scopes"), boxes(USUAL_SCOPES, true), boxes(STRONG_SCOPES, false)),
  ];
  formDialog("New API key", content, "Create key", async ({ name }, data) => {
    if (!data.has("scopes")) throw new Error("Choose at least one scope.");
    const { apiKey } = await post(PATH, { name, scopes: data.getAll("scopes") });
    showSecret("Your new key", apiKey);
    refresh();
  });
}

function revokeButton({ id, name }) {
  const revoke = () =>
    confirmed(`Revoke “${name}”?`, "Whatever uses it stops working at once.", "Revoke", () =>
      remove(`${PATH}/${id}`).then(refresh),
    );
  return h(
    "div.row.end",
    button("Revoke", revoke, { kind: "small.danger", label: `Revoke ${name}` }),
  );
}

export default async function keyList() {
  const { keys } = await get(PATH);
  const start = (key) => h("code", `${key.prefix}…`);
  const named = keys
    .filter((key) => !key.expiresAt)
    .map((key) => [
      h("strong", key.name),
      start(key),
      h(
        "div.row.tight",
        key.scopes.map((scope) => badge(scope)),
      ),
      when(key.createdAt),
      revokeButton(key),
    ]);
  const logins = keys
    .filter((key) => key.expiresAt)
    .map((key) => [start(key), when(key.createdAt), when(key.expiresAt), revokeButton(key)]);
  const none = empty("keys", "No keys", "Make one for each program that calls Tamis.");
  return [
    heading(
      "API keys",
      "Send one as a bearer token, or set TAMIS_API_KEY.",
      button("New key", newKey, { kind: "primary", icon: "plus" }),
    ),
    card("", named.length ? table(["Name", "Key", "Scopes", "Made", ""], named) : none),
    logins.length > 0 && card("Sign-ins", table(["Key", "Began", "Ends", ""], logins)),
  ];
}
