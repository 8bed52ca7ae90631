// The steps that expansion.py takes: each scrolls or presses once, or says how the page stands.
(page, elements, lists, controls, rowsOf) => {
  const OVERLAP = 0.15; // of a view, kept from one step to the next
  const { root, viewOf } = elements;
  const { scrollers } = lists;
  const address = location.href;
  const spent = new WeakSet(); // controls that brought nothing
  const tried = new Set();
  let press = null;
  let fallback = null; // the page as it was before a control was first pressed
  let onward = null; // where a "next" button would have gone
  let hasLeft = false;
  let moved = [];
  let most = { rows: 0, text: 0 };

  page.navigation.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    const isPressed = press && !press.isJudged;
    if (!sameDocument) {
      event.preventDefault();
      if (!isPressed) return;
      press.isBlocked = true;
      const isPaging = controls.staysInList(url) && press.rank !== 1;
      if (isPaging) onward = { url, isForm: Boolean(event.formData) };
    } else if (isPressed && !controls.staysInList(url)) {
      press.isRouted = true;
    }
  });

  const frames = () =>
    new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const moveTo = (scroller, top) => {
    const from = scroller.scrollTop;
    scroller.scrollTo({ top, behavior: "instant" });
    return Math.abs(scroller.scrollTop - from) >= 1;
  };

  // The rows from the top of the view on, as far as each is there and says something of its own.
  const filledRows = (scroller) => {
    const view = viewOf(scroller);
    const rows = (scrollers.get(scroller).main?.shown || []).filter(
      (r) => rowsOf.bottom(r) > view.top,
    );
    const spacing = rowsOf.spacingOf(rows);
    const end = rows.findIndex((row, at) => {
      // A sticky head may take up the top of the view.
      const edge = at
        ? rowsOf.bottom(rows[at - 1]) + spacing + row.height / 2
        : view.top + view.height / 3;
      return row.y > edge || row.key === rows[at - 1]?.key || row.isWaiting;
    });
    return end < 0 ? rows : rows.slice(0, end);
  };
  const isFilled = (scroller) => {
    const [rows, view] = [filledRows(scroller), viewOf(scroller)];
    return rows.length > 2 && rowsOf.bottom(rows.at(-1)) >= view.bottom - OVERLAP * view.height;
  };
  // Whether the view has stand-ins for rows, or lacks rows that a virtualised list has yet to draw.
  const isUndrawn = (scroller) => {
    const [{ main }, view] = [scrollers.get(scroller), viewOf(scroller)];
    if (!main) return false;
    const isInView = (row) => rowsOf.bottom(row) > view.top && row.y < view.bottom;
    const blanks = main.blanks.filter(isInView);
    const hasNone = !main.shown.some(isInView);
    if (blanks.filter((row) => row.isWaiting).length > 1) return true;
    return main.isVirtual
      ? blanks.length > 2 || (hasNone && scroller !== root)
      : hasNone && blanks.length > 2;
  };

  const advance = (scroller, state) => {
    if (state.rewind !== undefined) {
      moveTo(scroller, state.rewind - OVERLAP * viewOf(scroller).height);
      state.rewind = state.end = undefined;
      return true;
    }
    if (state.end === scroller.scrollHeight && state.at === scroller.scrollTop) return false;
    const view = viewOf(scroller);
    const filled = filledRows(scroller);
    const isLong = filled.length > 2 && filled.at(-1).height < view.height / 2;
    const stride = view.top + (1 - OVERLAP) * view.height;
    const reach = isLong ? filled.at(-2).y - Math.max(0, filled[0].y - view.top) : 0;
    const isBound = state.main?.isVirtual && isFilled(scroller) && reach > view.top + 1;
    const hasMoved = moveTo(scroller, isBound ? reach : Math.max(stride, reach));
    if (!hasMoved) Object.assign(state, { end: scroller.scrollHeight, at: scroller.scrollTop });
    return hasMoved;
  };

  const innerScrollers = () =>
    [...scrollers.keys()].filter(
      (node) => node !== root && scrollers.get(node).main && elements.isShown(node),
    );
  // What loads more when it comes into sight must be in the window too.
  const bringIntoView = (nodes) => {
    const state = scrollers.get(root);
    const area = (node) => node.clientWidth * node.clientHeight;
    if (!nodes.length || state.main?.isVirtual) return;
    const largest = nodes.reduce((a, b) => (area(b) > area(a) ? b : a));
    moveTo(root, root.scrollTop + largest.getBoundingClientRect().bottom - innerHeight);
    state.at = root.scrollTop;
  };

  // Whether the list that turned last time now shows a whole page, and no stand-ins for one.
  const hasTurned = () => {
    const { shown, earlier } = press.awaited;
    const keys = new Set(shown.filter((row) => !row.isWaiting).map((row) => row.key));
    return press.turned.includes(press.awaited) && keys.size >= earlier.at(-1).length;
  };

  const snapshot = (limit, frameAddresses) => {
    const taken = window.__tamis.snapshot(limit, frameAddresses, lists.edits());
    return { ...taken, url: address };
  };

  return {
    async begin() {
      moveTo(root, 0);
      await frames();
      lists.look();
      for (const scroller of innerScrollers())
        if (scroller.scrollTop > 0) scrollers.get(scroller).rewind = 0;
      return true;
    },

    // Whether anything was left to scroll.
    async scroll() {
      lists.look();
      moved = advance(root, scrollers.get(root)) ? [root] : [];
      if (!moved.length) {
        moved = innerScrollers().filter((node) => advance(node, scrollers.get(node)));
        bringIntoView(moved);
      }
      if (!moved.length) return false;
      if (press) press.hasScrolled = true;
      if (press?.hasGrown || press?.turned.length) lists.expect(null);
      await frames();
      return true;
    },

    // Goes over the end of each list again, for a page that missed it or whose request failed.
    async nudge(isRetry) {
      if (isRetry) tried.clear();
      if (isRetry && press) spent.delete(press.node);
      for (const scroller of [root, ...innerScrollers()]) {
        const state = scrollers.get(scroller);
        const { top, height } = viewOf(scroller);
        state.rewind = Math.min(state.main?.rows.at(-1)?.y ?? top, top) - height / 2;
        const target = scroller === root ? document : scroller;
        target.dispatchEvent(new Event("scroll", { bubbles: scroller === root }));
      }
      await frames();
      return true;
    },

    // Whether there was a control to press.
    async press(limit, frameAddresses) {
      lists.look();
      const isSpent = (c) => spent.has(c.node) || tried.has(`spent ${c.label}`);
      const turned = press?.turned || [];
      const control = controls.find().find((c) => !isSpent(c) && (c.isMore || !tried.has("pager")));
      if (!control) return false;
      if (!tried.has(control.label)) fallback = snapshot(limit, frameAddresses);
      tried.add(control.label);
      const weight = (list) => list.shown.reduce((sum, row) => sum + row.key.length, 0);
      const [awaited] = turned.toSorted((a, b) => weight(b) - weight(a));
      press = { ...control, turned: [], awaited };
      moved = [];
      lists.expect(press);
      page.click(control.node);
      await frames();
      return true;
    },

    // After a press and its wait. A control that brought nothing is not pressed again.
    judge(hasGrown) {
      press.isJudged = true;
      // An address of another form is no matter if the list went on under it.
      const wentOn = press.hasGrown || (press.turned.length && !press.isMore && press.rank !== 3);
      hasLeft = Boolean(press.isRouted && !wentOn);
      const hasWrapped = press.turned.some((list) => list.isRepeat);
      if (hasWrapped) tried.add("pager");
      if (hasWrapped || press.isBlocked || !(hasGrown || press.turned.length)) {
        spent.add(press.node);
        if (!press.node.isConnected || hasWrapped) tried.add(`spent ${press.label}`);
      }
      // The other controls of a pager, such as its "last", would lead to pages out of turn.
      if (press.turned.length)
        for (const other of controls.find()) {
          if (!other.isMore && other.rank > press.rank) tried.add(`spent ${other.label}`);
        }
      return !hasLeft;
    },

    state(sinceTimer, longestMs) {
      lists.look();
      const isPressing = press && !press.isJudged;
      const hasCome =
        isPressing && (press.isBlocked || (press.awaited ? hasTurned() : press.hasGrown));
      return {
        ready: isPressing ? Boolean(hasCome) : moved.length > 0 && moved.every(isFilled),
        isUndrawn: moved.some(isUndrawn),
        ...page.activity(sinceTimer, longestMs),
      };
    },

    isBusy() {
      const marks =
        "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), .spinner, .loading, .loader";
      return [...document.querySelectorAll(marks)].some(
        (node) => node.offsetHeight && elements.isShown(node),
      );
    },

    // Whether there is more than ever before.
    measure() {
      lists.look();
      const bodies = [document.body, ...page.shadowsIn(document).flatMap((s) => [...s.children])];
      const text = bodies
        .map((node) => node?.innerText || "")
        .join("")
        .replace(/\d+/g, "0");
      const now = { rows: lists.count(), text: text.length };
      const hasGrown = now.rows > most.rows || now.text > most.text;
      const isLarge = now.rows > most.rows || now.text > most.text + 200;
      most = { rows: Math.max(now.rows, most.rows), text: Math.max(now.text, most.text) };
      return { hasGrown, isLarge };
    },
    bytes: () => lists.bytes() + document.documentElement.outerHTML.length,
    fault: () => (onward?.isForm ? "form" : lists.hasHoles() ? "holes" : ""),

    snapshot(limit, frameAddresses) {
      if (hasLeft) return fallback;
      lists.look();
      if (onward && !onward.isForm) {
        document.head.append(
          Object.assign(document.createElement("link"), { rel: "next", href: onward.url }),
        );
      }
      return snapshot(limit, frameAddresses);
    },
  };
}
