import re

from hypothesis import given
from hypothesis import strategies as st

from support.reading import read
from tamis.reader.writers.chunks import chunks_of

SENTENCE = "The tide turns at noon, and the ferry leaves."


def texts(markdown, most):
    return [chunk["text"] for chunk in chunks_of(markdown, None, most)]


def test_chunks_are_cut_at_headings_and_know_their_path():
    html = (
        "<title>Tides | Harbour</title><h1>Tides</h1><p>a</p><h2>Spring <code>x_y</code></h2>"
        "<h3>March</h3><p>b</p><pre># no heading</pre><h2>Neap</h2><p>c</p>"
    )
    assert read(html, "chunks").formats == {
        "chunks": [
            {"text": "# Tides\n\na", "headings": ["Tides"]},
            {
                "text": "## Spring `x_y`\n\n### March\n\nb\n\n```\n# no heading\n```",
                "headings": ["Tides", "Spring x_y", "March"],
            },
            {"text": "## Neap\n\nc", "headings": ["Tides", "Neap"]},
        ]
    }


def test_the_path_starts_at_the_title():
    chunks = chunks_of("a\n\n## Fares\n\nb", "Ferry", 100)
    assert [chunk["headings"] for chunk in chunks] == [["Ferry"], ["Ferry", "Fares"]]
    assert chunks_of("", "Ferry", 100) == []


def test_a_section_is_cut_at_paragraphs_and_a_paragraph_at_sentences():
    pair = f"{SENTENCE}\n\n{SENTENCE}"
    assert texts(f"{pair}\n\n{pair}", 100) == [pair, pair]
    assert texts(" ".join([SENTENCE] * 3), 100) == [f"{SENTENCE} {SENTENCE}", SENTENCE]


def test_long_code_and_long_tables_are_reopened():
    lines = [f"    step({n:02})" for n in range(12)]
    code = ["\n".join(["```py", *part, "```"]) for part in (lines, lines[:6], lines[6:])]
    assert texts(code[0], 100) == code[1:]
    rows = [f"| quay {n} | 12 |" for n in range(8)]
    head = ["| Place | Boats |", "| --- | --- |"]
    tables = ["\n".join(head + part) for part in (rows, rows[:4], rows[4:])]
    assert texts(tables[0], 100) == tables[1:]


def test_code_in_a_list_is_reopened_without_the_items_number():
    markdown = "1. ```\n" + "   step()\n" * 12 + "   ```"
    first, second = texts(markdown, 100)
    assert first.startswith("1. ```\n") and second.startswith("   ```\n   step()")
    assert first.endswith("\n   ```") and second.endswith("\n   ```")


WORDS = st.lists(st.sampled_from(["tide", "quay.", "潮", "*", "w" * 130]), min_size=1, max_size=30)
LINES = st.lists(WORDS.map(" ".join), min_size=1, max_size=6)
LEAVES = st.one_of(
    WORDS.map(lambda words: f"<p>{' '.join(words)} <a href='/a'>a link</a></p>"),
    st.sampled_from(["<h1>One</h1>", "<h2>Two</h2>", "<h3>Three</h3>", "<hr>"]),
    LINES.map(lambda lines: "<pre>" + "\n\n  ".join(lines) + "</pre>"),
    LINES.map(
        lambda lines: "<table><tr><th>H<th>I<tr><td>x<td>" + "<tr><td>".join(lines) + "</table>"
    ),
)
BLOCKS = st.recursive(
    LEAVES,
    lambda inner: st.tuples(
        st.sampled_from(["<ul><li>{}</ul>", "<ol><li>{}</ol>", "<blockquote>{}</blockquote>"]),
        st.lists(inner, min_size=1, max_size=3).map("".join),
    ).map(lambda pair: pair[0].format(pair[1])),
    max_leaves=4,
)
REPEATED = re.compile(r"```|\| H \| I \||\| --- \| --- \|")


@given(st.lists(BLOCKS, max_size=8).map("".join), st.integers(100, 700))
def test_chunks_fit_and_joined_are_the_markdown(html, most):
    formats = read(html, "markdown", "chunks", chunk_chars=most, only_main_content=False).formats
    markdown, parts = formats["markdown"], [chunk["text"] for chunk in formats["chunks"]]
    assert all(0 < len(part) <= most for part in parts)
    assert all(part.count("```") % 2 == 0 for part in parts)

    def content(text):
        return re.sub(r"[\s>]", "", REPEATED.sub("", text))

    assert content("".join(parts)) == content(markdown)
    wholes = re.findall(r"^```\n.*?\n```$|^\| H[^\n]*(?:\n\|[^\n]*)+", markdown, re.M | re.S)
    assert all(any(whole in part for part in parts) for whole in wholes if len(whole) <= most)


@given(
    st.lists(
        st.sampled_from(["```", "\n", "\n\n", "# a", "|a|\n|-|", "> ", "    ", "b" * 70, "\r"])
    )
)
def test_any_markdown_is_cut_with_nothing_lost(parts):
    markdown = "".join(parts)
    chunks = texts(markdown, 100)
    assert all(len(chunk) <= 100 for chunk in chunks)
    rest = iter("".join(chunks))
    assert all(character in rest for character in "".join(markdown.split()))
