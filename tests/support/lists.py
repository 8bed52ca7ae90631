"""Pages that show a list a part at a time, each in one of the ways that sites do."""

import json

from support.site import Page

_SHARED = """
const $ = (selector) => document.querySelector(selector);
const range = (from, to) =>
  Array.from({length: Math.max(0, Math.min(to, N) - from)}, (_, i) => from + i);
const inside = (i) =>
  `<a href="/item/${i}">Kettle ${i}</a> <span class="price">£${i + 5}.50</span>`;
const row = (i, style = "") => `<div class="row" style="${style}">${inside(i)}</div>`;
const rows = (from, to) => range(from, to).map((i) => row(i)).join("");
const cells = (i) =>
  `<tr style="height:40px"><td><a href="/item/${i}">Kettle ${i}</a><td>£${i + 5}.50`;
"""


def page(count, body, code):
    return f"""<!doctype html><title>Kettles</title>
    <style>.row {{height: 40px}} #box {{height: 400px; overflow: auto; position: relative}}</style>
    <nav style="position: sticky; top: 0"><a href="/">Home</a> <a href="/help">Help</a></nav>
    <main><h1>Kettles</h1><p>All the kettles that we sell, from the smallest to the largest, each
    with its price, which includes tax and delivery to any address on the mainland.</p>{body}</main>
    <script>const N = {count}; {_SHARED} {code}</script>"""


def batches(delay=0):
    """Answers `/more?from=N` with that number."""
    return lambda visit: Page(json.dumps(int(visit.path.partition("=")[2] or 0)), delay=delay)


_BOX = '<div id="box"><div id="list" style="position: relative"></div></div>'
_IN_BOX = """
const first = () => Math.floor($("#box").scrollTop / 40);
$("#list").style.height = `${N * 40}px`; $("#box").onscroll = draw; draw();"""
_PAGER = '<div class="pagination"><button>Previous</button><button id="on">Next</button></div>'

WAYS = {
    "button that comes and goes": (
        '<div id="list"></div><div id="foot"></div>',
        """let at = 0;
        async function more() {
          $("#foot").innerHTML = "Einen Moment";
          await fetch(`/more?from=${at}`);
          $("#list").insertAdjacentHTML("beforeend", rows(at, at += 20));
          $("#foot").innerHTML = "";
          if (at < N) setTimeout(() => $("#foot").innerHTML =
            '<button onclick="more()">Weitere Produkte laden</button>', 150);
        } more()""",
    ),
    "button that draws all again": (
        '<div id="app"></div>',
        """let at = 0;
        const more = () => $("#app").innerHTML = `<div>${rows(0, at += 15)}</div>
          <div style="cursor: pointer" onclick="more()">Voir plus (${Math.max(0, N - at)})</div>`;
        more()""",
    ),
    "button that drops the oldest": (
        '<div id="list"></div><button>Load more</button>',
        """let at = 10;
        const more = () => { if (at < N) $("#list").innerHTML = rows((at += 10) - 20, at) };
        $("button").onclick = more; more()""",
    ),
    "sentinel above a tall footer": (
        '<div id="list"></div><p id="end"></p><footer style="height: 2500px">Contact</footer>',
        """let at = 0;
        const more = () => $("#list").insertAdjacentHTML("beforeend", rows(at, at += 21));
        new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(more, 100))
          .observe($("#end")); more()""",
    ),
    "endless box": (
        '<div id="box"></div><footer style="height: 1500px">Contact</footer>',
        """let at = 0, busy = false;
        const box = $("#box"), more = () => box.insertAdjacentHTML("beforeend", rows(at, at += 15));
        box.onscroll = async () => {
          if (busy || at >= N || box.scrollTop + 420 < box.scrollHeight) return;
          busy = true; await fetch(`/more?from=${at}`); more(); busy = false;
        }; more()""",
    ),
    "virtual rows": (
        _BOX,
        """function draw() { $("#list").innerHTML = range(first(), first() + 11)
          .map((i) => row(i, `position: absolute; top: ${i * 40}px`)).join("") }"""
        + _IN_BOX,
    ),
    "recycled nodes": (
        _BOX,
        """$("#list").innerHTML = rows(0, 12);
        function draw() { for (const i of range(first(), first() + 12)) {
          const node = $("#list").children[i % 12];
          node.style = `position: absolute; transform: translateY(${i * 40}px)`;
          node.innerHTML = inside(i);
        } }"""
        + _IN_BOX,
    ),
    "placeholders while scrolling": (
        _BOX,
        """let drawn;
        const later = () => performance.now() > drawn + 120 && show(inside);
        const show = (text) => $("#list").innerHTML = range(first(), first() + 11).map((i) =>
          `<div class="row" style="position: absolute; top: ${i * 40}px">${text(i)}</div>`)
          .join("");
        function draw() {
          show((i) => i % 2 ? `Loading row ${i}` : "");
          drawn = performance.now();
        }
        (function frame() { if (later()) drawn = Infinity; requestAnimationFrame(frame) })();"""
        + _IN_BOX,
    ),
    "virtual grid": (
        _BOX,
        """function draw() {
          const top = Math.floor($("#box").scrollTop / 120);
          $("#list").style.height = `${Math.ceil(N / 3) * 120}px`;
          $("#list").innerHTML = range(top * 3, top * 3 + 15).reverse().map((i) =>
            row(i, `height: 120px; position: absolute; top: ${Math.floor(i / 3) * 120}px;
              left: ${i % 3 * 200}px`)).join("");
        }"""
        + _IN_BOX,
    ),
    "virtual table in the window": (
        '<div id="app"></div>',
        """function draw() {
          const from = Math.max(0, Math.floor((scrollY - 200) / 40)), to = Math.min(N, from + 28);
          $("#app").innerHTML = `<table style="border-spacing: 0">
            <thead><tr><th>Name<th>Price<tbody>
            <tr style="height: ${from * 40}px">${range(from, to).map(cells).join("")}
            <tr style="height: ${(N - to) * 40}px"></table>`;
        } document.body.style.overflowAnchor = "none"; onscroll = draw; draw()""",
    ),
    "rows emptied out of sight": (
        '<div id="list"></div>',
        """$("#list").innerHTML = '<div class="row"></div>'.repeat(N);
        const watcher = new IntersectionObserver((all) => all.forEach(({target, isIntersecting}) =>
          target.innerHTML = isIntersecting ? inside(nodes.indexOf(target)) : ""));
        const nodes = [...$("#list").children];
        for (const node of nodes) watcher.observe(node)""",
    ),
    "hidden rows beside a ticker": (
        '<ul id="news"></ul><div id="list"></div><span class="load-more">+</span>',
        """var navigation = $("nav"); let at = 0, tick = 0;
        const news = (i) => `<li>News of the day number ${tick + i}`;
        setInterval(() => { $("#news").innerHTML = [1, 2, 3].map(news).join(""); tick++ }, 700);
        $("#list").innerHTML = rows(0, N);
        const more = () => { at += 25; [...$("#list").children].forEach((node, i) =>
          node.style.display = i < at ? "" : "none") };
        $(".load-more").addEventListener("click", more); more()""",
    ),
    "the same button in every record": (
        '<div id="list"></div><button id="more">Show more</button>',
        """let at = 0;
        const card = (i) => `<p>${inside(i)}<button onclick="this.parentNode.remove()">Show more`;
        const more = () => $("#list").innerHTML = range(0, at += 35).map(card).join("</button>");
        $("#more").onclick = more; more()""",
    ),
    "pager over a table": (
        f"<table></table>{_PAGER}",
        """let at = 0;
        async function show() {
          $("table").innerHTML = "<tr><td>One moment";
          await fetch(`/more?from=${at}`);
          $("table").innerHTML = "<tr><th>Name<th>Price" + range(at, at + 10).map(cells).join("");
          $("#on").disabled = at + 10 >= N;
        } $("#on").onclick = () => show(at += 10); show()""",
    ),
    "pager that wraps round": (
        f'<div id="list"></div>{_PAGER}',
        """let at = 0;
        const show = () => $("#list").innerHTML = rows(at, at + 12);
        $("#on").onclick = () => setTimeout(() => show(at = at + 12 < N ? at + 12 : 0), 60);
        show()""",
    ),
    "pager that ends on a notice": (
        f'<div id="app"></div>{_PAGER}',
        """let at = 0;
        const show = () => $("#app").innerHTML =
          at < N ? `<section><div>${rows(at, at + 20)}</div></section>` : "<p>Nothing here</p>";
        $("#on").onclick = () => show(at += 20); show()""",
    ),
    "page numbers alone": (
        '<div id="list"></div><ul class="pager"></ul>',
        """function show(n) {
          $("#list").innerHTML = rows(n * 20, n * 20 + 20);
          $("ul").innerHTML = range(0, Math.ceil(N / 20)).map((i) =>
            `<li class="${i == n ? "active" : ""}">
            <a href="#" onclick="show(${i}); return false">${i + 1}</a>`).join("");
        } show(0)""",
    ),
}

EQUAL_ROWS = (
    _BOX,
    """$("#list").innerHTML = `<div>${rows(0, 11)}</div>`;
    function draw() {
      const pool = $("#list").firstChild;
      pool.style.transform = `translateY(${first() * 40}px)`;
      [...pool.children].forEach((node, i) => {
        node.hidden = first() + i >= N;
        node.textContent = (first() + i) % 25 ? "Plain kettle" : "Copper kettle";
      });
    }"""
    + _IN_BOX,
)
