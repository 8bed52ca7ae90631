import re

import pytest

from support.reading import markdown, read

SIDE = "".join(f'<li class="l{n}"><a href="p{n}.html">Chapter {n}</a></li>' for n in range(40))
ENTRIES = "".join(
    f'<dl class="function f{n}"><dt id="f{n}"><code>tide{n}(x)</code></dt><dd><p>The height of the '
    "tide at the given hour, in metres above the chart datum of the nearest standard port, or else "
    "nothing.</p></dd></dl>"
    for n in range(12)
)
SECTIONS = (
    '<div class="section" id="navigation"><h2>Navigation</h2><a href="b.html">Buoys</a></div>'
    '<div class="section" id="related"><h2>Related</h2><a href="c.html">Charts</a></div>'
)
BODY = f"<h1>Tides</h1>{ENTRIES}{SECTIONS}"
LAYOUTS = {
    "a role": f'<div class="c"><ul>{SIDE}</ul></div><div role="main">{BODY}</div><p>Made by</p>',
    "side bars in main": (
        f'<main><div class="left"><ul>{SIDE}</ul></div><article><nav class="breadcrumbs">'
        f'<a href="i.html">Chapter list</a></nav>{BODY}</article></main><footer>Made by</footer>'
    ),
    "a menu in main": f"<main><nav><ul>{SIDE}</ul></nav>{BODY}</main>",
    "streamed": (
        f'<nav><ul>{SIDE}</ul></nav><main><template id="B:0"></template></main>'
        f'<div hidden id="S:0">{BODY}</div>'
    ),
    "tags for sharing": (
        f'<meta property="og:type" content="article"><nav><ul>{SIDE}</ul></nav>'
        f'<section id="main">{BODY}</section>'
    ),
    "an id": (
        f'<div id="col"><ul>{SIDE}</ul></div><div id="content">{BODY}</div>'
        '<div id="footer">Made by</div>'
    ),
    "nothing": f'<div class="sidebar"><ul>{SIDE}</ul></div>{BODY}<div class="footer">Made by</div>',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_manual_is_kept_whole_and_alone(layout):
    assert markdown(LAYOUTS[layout]) == markdown(BODY, only_main_content=False)


@pytest.mark.parametrize(
    "pager",
    [
        '<table><tr><th colspan=3>Chapter 2</th></tr><tr><td><a href="a">Prev</a><td>'
        '<a href="u">Up</a><td><a href="b">Next</a><tr><td>Buoys<td><td>Charts</table><hr>',
        '<table><tr><td><a accesskey="p" href="a">Zurück</a><td>Kapitel 2</table>',
        '<table><tr><td><a href="a"><img src="l.png" alt="Prev"></a><th>Book'
        '<td><a href="b"><img src="r.png" alt="Next"></a></table>',
        '<p>Next: <a rel="next" href="b">Charts</a>, Up: <a rel="up" href="u">Sea</a></p>',
    ],
)
def test_links_to_the_next_page_go(pager):
    page = f"{pager}<h1>Tides</h1><p>They turn.</p>{pager}"
    assert markdown(page) == "# Tides\n\nThey turn."
    assert len(markdown(page, only_main_content=False)) > 40


@pytest.mark.parametrize(
    "content",
    [
        '<p>Read <a rel="next" href="b">the next chapter</a> first.</p>',
        '<table><tr><td><a href="b">next</a><td>Gives the next item</table>',
        '<table><tr><td><a href="#n">next</a><td>Goes on<tr><td><a href="#p">prev</a><td>Goes back'
        "</table>",
    ],
)
def test_other_links_named_next_stay(content):
    assert "next" in markdown(f"<h1>Tides</h1>{content}")


C, CPP = "<pre>int a;</pre>", "<pre>auto b;</pre>"
TABS = {
    "named panels": (
        "<div role=tablist><button role=tab aria-controls=b>C</button><button role=tab "
        f"aria-controls=a>C++</button></div><div id=b>{C}</div><div id=a hidden>{CPP}</div>"
    ),
    "roles alone": (
        "<ul role=tablist><li role=tab>C<li role=tab>C++</ul>"
        f"<div><div role=tabpanel>{C}</div><div role=tabpanel hidden>{CPP}</div></div>"
    ),
    "labels": (
        '<div class="tabbed-set"><input type=radio id=x><input type=radio id=y>'
        '<div class="tabbed-labels"><label for=x>C</label><label for=y>C++</label></div>'
        f'<div class="tabbed-content"><div class="tabbed-block">{C}</div>'
        f'<div class="tabbed-block">{CPP}</div></div></div>'
    ),
    "links": (
        '<ul class="nav nav-tabs"><li><a data-toggle=tab href="#a">C</a>'
        f'<li><a data-toggle=tab href="#b">C++</a></ul><div id=a>{C}</div>'
        f'<div id=b style="display:none">{CPP}</div>'
    ),
    "buttons": (
        '<div class="code-tabs"><div class="tab-buttons"><button>C</button><button>C++</button>'
        f'</div><div class="pane">{C}</div><div class="pane">{CPP}</div></div>'
    ),
}


@pytest.mark.parametrize("kind", TABS)
def test_each_tabs_label_stands_over_its_panel(kind):
    assert markdown(TABS[kind]) == "**C**\n\n```\nint a;\n```\n\n**C++**\n\n```\nauto b;\n```"


def test_one_set_of_tabs_does_not_take_the_panels_of_the_next():
    group = TABS["buttons"].removeprefix('<div class="code-tabs">').removesuffix("</div>")
    assert markdown(group * 2) == "\n\n".join([markdown(group)] * 2)


def test_tabs_that_filter_one_panel_stay_as_they_are():
    tabs = "".join(f"<button role=tab aria-controls=a>{name}</button>" for name in ("All", "Old"))
    assert markdown(f"<div role=tablist>{tabs}</div><div id=a role=tabpanel>x</div>") == (
        "All Old\n\nx"
    )


@pytest.mark.parametrize(
    ("html", "opening"),
    [
        ('<div class="admonition warning"><p>Warning</p><p>Hot.</p></div>', "[!WARNING]"),
        ('<div class="tip"><h3 class="title">Tip</h3><p>Hot.</p></div>', "[!TIP]"),
        ('<dl class="section note"><dt>Note</dt><dd>Hot.</dd></dl>', "[!NOTE]"),
        ('<div class="alert alert-danger">Hot.</div>', "[!CAUTION]"),
        ('<div class="admonition"><p>See also</p>Hot.</div>', "[!NOTE]\n> See also\n>"),
        (
            '<div class="admonitionblock important"><table><tr><td class="icon">Important'
            '<td class="content">Hot.</table></div>',
            "[!IMPORTANT]",
        ),
        ('<blockquote data-tamis-admonition="x]">Hot.</blockquote>', ""),
    ],
)
def test_an_admonition_is_a_quote_of_its_kind(html, opening):
    quote = f"> {opening}\n> Hot." if opening else "> Hot."
    assert markdown(f"{html}<p>After.</p>") == f"{quote}\n\nAfter."


def shadowed(inside, children, mode="open"):
    return f"<x-y><template shadowrootmode={mode}>{inside}</template>{children}</x-y>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (shadowed("a <slot></slot> c", "b", "closed"), "a b c"),
        (shadowed("<slot name=x></slot> <slot></slot>", "b<i slot=x>a</i>"), "a b"),
        (shadowed("<slot name=x>a</slot>", "unslotted"), "a"),
        (shadowed(shadowed("a <slot></slot> d", "b <slot></slot>"), "c"), "a b c d"),
        (shadowed("a <slot></slot>", shadowed("b <slot></slot>", "c")), "a b c"),
    ],
)
def test_slots_are_filled(html, text):
    assert read(html, "text").formats["text"] == text


def test_slots_cannot_nest_a_page_past_what_can_be_read():
    html = "end"
    for _ in range(12):
        html = shadowed("<div>" * 150 + "<slot></slot>" + "</div>" * 150, html)
    assert markdown(html) == "end"


def test_links_may_be_written_without_their_targets():
    html = '<p><a href="/a"><code>f</code> and *g*</a> <img src="/i.png" alt="I"></p>'
    reading = read(html, "markdown", "html", "links", link_targets=False).formats
    assert reading["markdown"] == r"`f` and \*g\* ![I](https://example.test/i.png)"
    assert not re.search("<a", reading["html"])
    assert reading["links"] == ["https://example.test/a"]
    file = "[a](b) `[c](d)` ![e](f)\n\n```\n[g](h)\n```"
    assert markdown(file, content_type="text/markdown", link_targets=False) == "a" + file[6:]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<div class="fragment"><div class="line"><span class="lineno">1</span>if (a)</div>\n'
            '<div class="line">  b();</div><div class="ttc">A tooltip</div></div>',
            "```\nif (a)\n  b();\n```",
        ),
        (
            '<table class="memname"><tr><td>int add<td>(<td>int&nbsp;<td><em>a</em>,'
            "<tr><td><td><td>int<td>b<tr><td><td>)<td>const</table>",
            "`int add(int a, int b) const`",
        ),
        ('<h2>Tides <a class="permalink" href="#t">¶</a></h2>', "## Tides"),
        ('<h2><a class="anchor" href="#t">Tides</a></h2>', "## Tides"),
        ('<p><code><a href="a">add</a>(b)</code></p>', "`add(b)`"),
    ],
)
def test_what_generators_write(html, expected):
    assert markdown(html, link_targets=False) == expected


def test_signatures_with_their_own_anchors_stay_apart():
    fields = "".join(f'<span id="f.{n}"><code>{n}: u8</code></span>' for n in ("high", "low"))
    assert markdown(f"<section><h2>Fields</h2>{fields}</section>").endswith(
        "`high: u8`\n\n`low: u8`"
    )
    sentence = '<div>Call <span id="a"><code>tide()</code></span> first.</div>'
    assert markdown(sentence) == "Call `tide()` first."


def test_a_copy_buttons_icon_is_no_part_of_a_heading():
    button = '<button title="Copy path to clipboard"><img src="c.svg" alt="Copy path"></button>'
    assert markdown(f"<h1>Tide{button}</h1><p>Its height.</p>") == "# Tide\n\nIts height."
