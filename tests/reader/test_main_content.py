import re

import pytest

from support.reading import markdown, read

MENU = '<a href="/">Home</a> <a href="/shop">Shop</a>'
PROSE = (
    "The ferry crosses the sound {n} times a day in summer, and the crew asks walkers to board "
    "first, because the ramp is narrow and the tide does not wait for anyone."
)


def paragraphs(count, start=2):
    return "".join(f"<p>{PROSE.format(n=n)}</p>" for n in range(start, start + count))


def templated(content):
    """A page with as much furniture as a real site has, so that the model reads it."""
    menu = "".join(f'<li class="nav-{n}"><a href="/{n}">Section {n}</a></li>' for n in range(40))
    others = "".join(f'<li><a href="/o{n}">Another story, number {n}</a></li>' for n in range(6))
    return (
        f'<title>Ferry times</title><header class="site-header"><ul>{menu}</ul></header>'
        f'<div class="page"><main>{content}</main>'
        f'<div class="sidebar"><h3>Popular</h3><ul>{others}</ul></div>'
        '<div class="newsletter"><p>Sign up for our letter.</p></div></div>'
        f'<div class="footer"><p>All rights reserved.</p>{MENU}</div>'
    )


@pytest.mark.parametrize(
    "content",
    [
        "<p>Kept</p>",
        '<ul><li><a href="/a">Kept</a><li><a href="/b">b</a></ul>',
        '<div class="latest"><a href="/a">Kept: the harbour reopens after long repairs</a></div>',
        '<div class="menu"><p>Kept soup, 5 euros</p></div>',
        '<div class="has-sidebar"><p>Kept</p></div>',
        f'<div class="card"><div class="card-footer">Kept</div></div>{paragraphs(2)}',
        f"<article><header>Kept</header>{paragraphs(2)}</article>",
        f"<article>{paragraphs(2)}<aside>Kept: mind the step.</aside></article>",
        f"<article>{paragraphs(2)}</article><article>Kept</article>",
        f"{paragraphs(2)}<blockquote>Go.<footer>Kept</footer></blockquote>",
        f'{paragraphs(2)}<section id="sharing-files"><h2>Kept</h2></section>',
        '<form><div class="comment">Kept</div><div class="comment">Me too</div></form>',
    ],
)
def test_a_plain_page_loses_only_its_furniture(content):
    page = f"<header><nav>{MENU}</nav></header><h1>Title</h1>{content}<footer>Rights</footer>"
    text = markdown(page)
    assert "Kept" in text and text.startswith("# Title")
    assert "Home" not in text and "Rights" not in text


@pytest.mark.parametrize(
    "clutter",
    [
        '<div class="share"><a href="/s">Gone</a></div>',
        '<div class="related-posts"><h3>More</h3><a href="/s">Gone with the wind</a></div>',
        '<div class="advert">Gone</div>',
        '<div class="sidebar">Gone</div>',
        '<div id="comments"><p>Gone</p></div>',
    ],
)
def test_named_clutter_goes(clutter):
    page = f"<main><article>{paragraphs(4)}</article>{clutter}</main>"
    assert "Gone" not in markdown(page)
    assert "Gone" in markdown(page, only_main_content=False)


def test_a_page_of_nothing_but_links_is_read():
    assert "Shop" in markdown(f"<nav>{MENU}</nav>")
    many = "".join(f'<a class="c{n}" href="/{n}">Place {n}</a> ' for n in range(50))
    assert "Place 49" in markdown(f"<nav>{many}</nav>")


def test_an_article_in_a_template_is_kept_whole():
    text = markdown(
        templated(
            f"<article><h1>Ferry times</h1>{paragraphs(3)}<h2>Fares</h2>"
            "<table><tr><th>Who<th>Fare<tr><td>Adult<td>4<tr><td>Dog<td>0</table>"
            f'<figure><img src="/ramp.jpg" alt="Ramp"></figure>{paragraphs(2, 7)}<p>Be early.</p>'
            f"<pre>book --now</pre><ul><li>Coat<li>Ticket</ul>{paragraphs(1, 9)}</article>"
        )
    )
    kept = [
        "# Ferry times",
        "## Fares",
        "| Dog | 0 |",
        "ramp.jpg",
        "Be early",
        "book --now",
        "- Coat",
    ]
    assert [part for part in kept if part not in text] == []
    assert text.count("The ferry crosses") == 6
    assert [
        part for part in ("Section", "Another story", "Sign up", "rights") if part in text
    ] == []


def test_a_shop_list_keeps_every_name_and_price():
    cards = "".join(
        f'<div class="product-card"><h3><a href="/p{n}">Wool sock no. {n}</a></h3>'
        f'<div class="price">${n}.50</div></div>'
        for n in range(10, 34)
    )
    text = markdown(templated(f'<h1>Socks</h1><div class="grid">{cards}</div>'))
    assert (text.count("Wool sock"), text.count(".50")) == (24, 24)


def test_a_contents_page_keeps_its_links():
    page = '<main><h1>Index</h1><nav><a href="/a">Tides</a></nav></main><footer>All rights</footer>'
    assert "Tides" in markdown(page)


def test_a_short_page_in_a_template_loses_nothing():
    lines = ["By Ann", "4.5 (12 reviews)", "SKU K-12", "Only 3 left", "Yes."]
    facts = "".join(f'<div class="meta m{n}">{line}</div>' for n, line in enumerate(lines))
    head = '<meta property="og:type" content="article">'
    text = markdown(head + templated(f"<h1>Ferry times</h1>{facts}{paragraphs(2)}"))
    assert text.startswith("# Ferry times") and "Another story" not in text
    assert [line for line in lines if line not in text] == []


def test_an_announced_list_of_links_is_kept():
    files = "".join(f'<li><a href="/{n}.pdf">Timetable {n}</a></li>' for n in range(3))
    story = f"{paragraphs(8)}<h2>Downloads</h2><ul>{files}</ul>{paragraphs(2, 20)}"
    assert markdown(templated(f"<article><h1>Ferry</h1>{story}</article>")).count("Timetable") == 3


def test_a_list_of_posts_keeps_those_with_no_excerpt():
    posts = "".join(
        f'<div class="teaser"><h2><a href="/p{n}">Crossing {n}</a></h2>{paragraphs(n % 2, n)}</div>'
        for n in range(16)
    )
    assert markdown(templated(f"<h1>Blog</h1>{posts}")).count("Crossing") == 16


def test_a_copy_for_phones_is_read_once():
    copy = f'<div class="wide">{paragraphs(3)}</div><div class="narrow">{paragraphs(3)}</div>'
    assert markdown(templated(f"<h1>Ferry times</h1>{copy}")).count("The ferry crosses") == 3


def test_a_thread_keeps_every_post():
    posts = "".join(
        f'<div class="message"><a class="user" href="/u{n}">user{n}</a>'
        f'<div class="message-body">{paragraphs(1, n)}</div></div>'
        for n in range(8)
    )
    assert markdown(templated(f"<h1>Ferry?</h1>{posts}")).count("The ferry crosses") == 8


def test_a_thread_says_who_wrote_each_post():
    posts = "".join(
        f'<div class="post"><div class="user"><div><a href="/u{n}">Walker{n}</a></div>'
        f'<div>Joined 2019</div></div><div class="message-body">{paragraphs(2, 2 * n)}</div></div>'
        for n in range(8)
    )
    text = markdown(templated(f"<h1>Ferry?</h1>{posts}"), url="https://example.test/forum/t/1")
    assert text.count("Walker") == 8


@pytest.mark.parametrize(
    "name",
    [
        '<div class="head"><span class="post-author">Walker{n}</span></div>',
        '<header><a href="/members/{n}">Walker{n}</a> <time>3 May</time></header>',
    ],
)
def test_a_thread_is_known_by_its_posts_at_any_address(name):
    posts = "".join(
        f'<div class="reply">{name.format(n=n)}<div class="text">{paragraphs(2, 2 * n)}</div></div>'
        for n in range(8)
    )
    text = markdown(templated(f"<h1>Ferry?</h1>{posts}"))
    assert re.findall(r"Walker(\d)[^T]*The ferry crosses the sound (\d+)", text) == [
        (str(n), str(2 * n)) for n in range(8)
    ]


@pytest.mark.parametrize("tag", ["h1", "h2", "div"])
def test_an_article_opens_with_its_headline(tag):
    story = f'<article><{tag} class="title">Ferry times</{tag}>{paragraphs(9)}</article>'
    text = markdown('<meta property="og:type" content="article">' + templated(story))
    assert text.startswith("# Ferry times\n\nThe ferry")


@pytest.mark.parametrize(
    "part",
    [
        "<dl><dt>kept(x)</dt><dd>1</dd></dl>",
        '<p><a href="/a">kept</a></p>',
        '<ul><li><a href="/a">kept</a><li><a href="/b">b</a></ul>',
        '<div class="x9"><div>kept: 12</div></div>',
        '<figure><img src="/a.png"><figcaption>The ramp, kept dry</figcaption></figure>',
        "kept",
    ],
)
def test_the_model_makes_no_hole_in_an_article(part):
    advert = '<div class="advert"><p>Buy boots</p></div>'
    story = f"<article><h1>Ferry</h1>{paragraphs(5)}{part}{advert}{paragraphs(5, 9)}</article>"
    text = markdown('<meta property="og:type" content="article">' + templated(story))
    assert "kept" in text and "boots" not in text


def test_selectors_come_before_reading():
    page = (
        f'<base href="/b/"><nav>{MENU}</nav><p><b>1</b> x <b>2</b> <a href="c">c</a><i>no</i></p>'
    )
    assert markdown(page, include_selectors=("b",)) == "**1**  \n**2**"
    assert markdown("<select id=sort><option>a</select>", include_selectors=("select",)) == "a"
    assert "Home" in markdown(page, include_selectors=("nav",))
    assert markdown(page, include_selectors=("p",), exclude_selectors=("b", "i")) == (
        "x [c](https://example.test/b/c)"
    )
    nothing = read(page, "markdown", "links", include_selectors=("table",))
    assert nothing.formats["markdown"] == "" and "matched nothing" in nothing.warnings[0]
    assert len(nothing.formats["links"]) == 3


AS_AN_ARTICLE = '<meta property="og:type" content="article">'
TOPIC = "https://example.test/topic/12/ferry"


def test_a_thread_that_calls_itself_an_article_keeps_its_names():
    posts = "".join(
        f'<div class="row"><div class="flex"><a href="/user/{n}">Walker{n}</a></div>'
        f'<div class="content">{paragraphs(2, 2 * n)}</div></div>'
        for n in range(8)
    )
    text = markdown(AS_AN_ARTICLE + templated(f"<h1>Ferry?</h1>{posts}"), url=TOPIC)
    assert re.findall(r"Walker(\d)", text) == list("01234567")


@pytest.mark.parametrize(("url", "count"), [(TOPIC, 3), ("https://example.test/news/ferry", 0)])
def test_a_threads_replies_are_no_comments_to_drop(url, count):
    replies = "".join(
        f'<li class="Item"><div class="Comment"><div><a href="/profile/{n}">Walker{n}</a></div>'
        f"<div><p>Thanks, I will take boat {n}.</p></div></div></li>"
        for n in range(3)
    )
    thread = (
        f'<article><h1>Ferry times</h1>{paragraphs(9)}</article><div class="CommentsWrap">'
        f'<h2>Comments</h2><ul class="Comments">{replies}</ul></div>'
    )
    text = markdown(AS_AN_ARTICLE + templated(thread), url=url)
    assert (text.count("Walker"), text.count("Thanks, I will")) == (count, count)


@pytest.mark.parametrize(
    "name",
    [
        '<div class="post-byline">Walker{n}</div>',
        '<h4><a href="/members/{n}">Walker{n}</a></h4>' * 2,
    ],
    ids=["a byline", "twice"],
)
def test_each_post_is_signed_once(name):
    posts = "".join(
        f'<div class="post">{name.format(n=n)}<div class="text">{paragraphs(2, 2 * n)}</div></div>'
        for n in range(8)
    )
    text = markdown(templated(f"<h1>Ferry?</h1>{posts}"), url=TOPIC)
    assert re.findall(r"Walker(\d)", text) == list("01234567")


@pytest.mark.parametrize(
    ("title", "headline"),
    [
        ("Harbour • View topic - Ferry times: summer is back", "Ferry times: summer is back"),
        ("Harbour: Documentation: Fares", "Fares"),
    ],
)
def test_a_headline_may_end_the_title(title, headline):
    assert markdown(f"<title>{title}</title><h2>{headline}</h2>{paragraphs(3)}").startswith(
        f"# {headline}\n"
    )


def test_a_page_with_no_title_takes_the_box_named_so():
    assert markdown(f'<div class="title">Tides</div>{paragraphs(3)}').startswith("# Tides\n")


def test_a_link_to_log_in_signs_no_post():
    posts = "".join(
        f'<div class="post"><div class="tools"><a href="/user/login?to={n}">Report</a></div>'
        f'<div><a href="/user/{n}">Walker{n}</a></div><div>{paragraphs(2, 2 * n)}</div></div>'
        for n in range(8)
    )
    text = markdown(templated(f"<h1>Ferry?</h1>{posts}"), url=TOPIC)
    assert (text.count("Walker"), text.count("Report")) == (8, 0)
