// Who is signed in, and the rule that nothing of theirs is left for the next user.
//
// Each run of one user's sign-ins has a random mark. A tab's storage and each entry of its history
// carry the mark under which they were made, and are dropped when it is no longer the browser's.

const [KEY, THEME, OWNER, MARK] = ["tamis.key", "tamis.theme", "tamis.owner", "tamis.mark"];

// Read once, so that this tab never acts for whoever signs in from another.
const key = localStorage.getItem(KEY);

function erase(storage, ...kept) {
  for (const name of Object.keys(storage)) {
    if (name.startsWith("tamis.") && !kept.includes(name)) storage.removeItem(name);
  }
}

/** Drops what this tab holds of an earlier user: its storage, and the address. */
function forgetOthers() {
  const mark = localStorage.getItem(MARK);
  if (!mark || sessionStorage.getItem(MARK) !== mark) erase(sessionStorage);
  if (mark) sessionStorage.setItem(MARK, mark);
  const isForeign = history.state?.mark && history.state.mark !== mark;
  history.replaceState({ mark }, "", isForeign ? location.pathname : location.href);
}

function reload() {
  document.body.replaceChildren();
  forgetOthers();
  location.reload();
}

export const session = {
  mode: {},
  key,
  /** Whether the browser's key is still this tab's. If it is not, the tab starts again. */
  isCurrent() {
    if (localStorage.getItem(KEY) === key) return true;
    reload();
    return false;
  },
  /** Names who is signed in. Work is kept over an expired sign-in only for the same owner. */
  begin(owner) {
    if (localStorage.getItem(OWNER) !== owner) {
      erase(localStorage, KEY, THEME);
      localStorage.setItem(OWNER, owner);
      localStorage.setItem(MARK, crypto.getRandomValues(new Uint32Array(2)).join("-"));
    }
    forgetOthers();
  },
  /** Signs in with a key. With none, signs out and erases the user's work. */
  restart(newKey) {
    if (newKey) localStorage.setItem(KEY, newKey);
    else erase(localStorage, THEME);
    reload();
  },
  /** Asks for a sign-in again. */
  expire() {
    localStorage.removeItem(KEY);
    reload();
  },
};

/** Changes the address without showing another view. Unlike `replaceState`, it keeps the mark. */
export const setAddress = (hash) => history.replaceState(history.state, "", hash);

forgetOthers();
// A page that Back restores from the browser's cache has missed the `storage` events.
for (const event of ["storage", "pageshow"]) addEventListener(event, session.isCurrent);
addEventListener("popstate", forgetOthers);
