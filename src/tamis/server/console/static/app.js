// The shell: who is signed in, the navigation, and which view is shown.

import { get, post, session } from "./api.js";
import { fill, h } from "./parts/dom.js";
import { count } from "./parts/format.js";
import { icon } from "./parts/icons.js";
import { applyTheme, themeSwitch } from "./parts/theme.js";
import { button, empty, failure, link, loading } from "./parts/widgets.js";

// `#/jobs` is views/jobs.js, and `#/jobs/ID` is the view that `one` names.
const WORK = {
  playground: { title: "Playground" },
  extractors: { title: "Extractors", one: "extractor" },
  jobs: { title: "Jobs", one: "job" },
  watches: { title: "Watches", one: "watch" },
  search: { title: "Search" },
};
const ACCOUNT = {
  usage: { title: "Usage" },
  requests: { title: "Requests" },
  keys: { title: "API keys" },
  billing: { title: "Billing" },
};

const main = h("main", { tabindex: -1 });

function balance(account) {
  const shown = h("span", count(account.credits, "credit"));
  const show = ({ credits }) => fill(shown, count(credits, "credit"));
  // If this fails, so does the view, which says why.
  addEventListener("hashchange", () => get("/v1/account").then(show, () => {}));
  return shown;
}

function sidebar(account) {
  const links = (sections) =>
    Object.entries(sections).map(([name, { title }]) =>
      h("a", { href: `#/${name}` }, icon(name), title),
    );
  const signOut = async () => {
    // A key that is no login has nothing to end on the server.
    if (account) await post("/v1/auth/logout").catch(() => {});
    session.restart(null);
  };
  return h(
    "header.sidebar",
    h("a.brand", { href: "#/playground" }, h("img", { src: "console/logo.svg", alt: "" }), "Tamis"),
    h(
      "nav",
      { "aria-label": "Views" },
      links(WORK),
      account && [h("p", "Account"), links(ACCOUNT)],
    ),
    h(
      "div.who",
      account && h("p", h("strong.clip", account.email), balance(account)),
      themeSwitch(),
      session.mode.needsKey && button("Sign out", signOut, { kind: "quiet", icon: "leave" }),
    ),
  );
}

/** Gives a function that shows the view which the address names. */
function router(sections) {
  let current;
  return async () => {
    current?.abort();
    const { signal } = (current = new AbortController());
    const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
    const [first, id] = path.split("/");
    const name = first || "playground";
    const section = Object.hasOwn(sections, name) && sections[name];
    for (const tab of document.querySelectorAll(".sidebar nav a")) {
      tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
    }
    document.title = `${section.title ?? "Not found"} · Tamis`;
    if (!section) {
      return fill(
        main,
        empty("search", "There is no such view", "", link("Open the playground", "#/")),
      );
    }
    fill(main, loading());
    try {
      const view = await import(`./views/${(id && section.one) || name}.js`);
      const visit = { id: encodeURIComponent(id), query: new URLSearchParams(query), signal };
      const content = await view.default(visit);
      if (signal.aborted) return;
      fill(main, content);
      (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
    } catch (error) {
      const retry = button("Try again", () => location.reload());
      if (!signal.aborted) fill(main, failure(error), h("p", retry));
    }
  };
}

async function start() {
  session.mode = await get("/console/mode");
  if (session.mode.needsKey && !session.key) {
    fill(document.body, (await import("./views/sign-in.js")).default());
    return document.querySelector("input").focus();
  }
  // The operator's key, and a key without the account scope, have no account to show.
  const asked = session.mode.accounts && get("/v1/account");
  const account =
    asked &&
    (await asked.catch((error) => {
      if (error.code !== "forbidden") throw error;
    }));
  session.begin(account?.id ?? (session.mode.accounts ? session.key : "operator"));
  const skip = h("button.skip", { onclick: () => main.focus() }, "Skip to the content");
  fill(document.body, h("div.shell", skip, sidebar(account), main));
  const route = router({ ...WORK, ...(account && ACCOUNT) });
  addEventListener("hashchange", route);
  await route();
}

applyTheme(document);
start().catch((error) => fill(document.body, h("div.gate", failure(error))));
