import { call, post, session } from "../api.js";
import { h } from "../parts/dom.js";
import { form, input, labelled, showSecret } from "../parts/forms.js";
import { tabs } from "../parts/widgets.js";

const credentials = (isNew) => [
  labelled("Email", input("email", { type: "email", required: true, autocomplete: "username" })),
  labelled(
    "Password",
    input("password", {
      type: "password",
      required: true,
      minlength: isNew && 8,
      autocomplete: isNew ? "new-password" : "current-password",
    }),
    isNew && "8 characters or more.",
  ),
];

const logIn = async (given) => session.restart((await post("/v1/auth/login", given)).apiKey);

async function register(given) {
  const { apiKey } = await post("/v1/auth/register", given);
  const box = showSecret("Your first API key", apiKey);
  box.append(
    h(
      "form.row.end",
      { onsubmit: (event) => (event.preventDefault(), box.close()) },
      h("button.button.primary", "Continue"),
    ),
  );
  await new Promise((closed) => box.addEventListener("close", closed));
  // The browser keeps a login, which expires, and not that key.
  await logIn(given);
}

async function useKey(given) {
  const key = given.key.trim();
  if (/[^ -~]/.test(key)) throw new Error("A key has only ASCII characters. Paste it again.");
  await call("GET", "/v1/jobs", undefined, key).catch((error) => {
    if (error.code === "unauthorized") throw new Error("The server does not know this key.");
    if (error.code !== "forbidden") throw error;
  });
  session.restart(key);
}

export default function signIn() {
  const { accounts, mayRegister } = session.mode;
  const hint = accounts
    ? "It is kept in this browser."
    : "The server's TAMIS_API_KEY. It is kept in this browser.";
  const byKey = form(
    labelled("API key", input("key", { type: "password", required: true }), hint),
    "Continue",
    useKey,
  );
  const ways = {
    "Sign in": form(credentials(false), "Sign in", logIn),
    ...(mayRegister && { "Create account": form(credentials(true), "Create account", register) }),
    "Use a key": byKey,
  };
  document.title = "Sign in · Tamis";
  return h(
    "main.gate",
    h("h1.brand", h("img", { src: "console/logo.svg", alt: "" }), "Tamis"),
    h("p.muted", "The web as Markdown and typed data."),
    h("div.card", accounts ? tabs("Ways to sign in", ways) : byKey),
  );
}
