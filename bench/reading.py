"""The reader's CPU time beside trafilatura's on the same pages, and how it grows with size.

    python bench/reading.py FOLDER

FOLDER holds `*.jsonl.xz`, one page a line with `url` and `html`. trafilatura is installed apart
from the project, in `.cache/trafilatura`, and runs with its defaults.
"""

import json
import lzma
import subprocess
import sys
import time
from pathlib import Path

TURN = 25  # pages; the two take turns, so that both meet the same load on the machine
MIB = 1024 * 1024
SHAPES = {
    "paragraphs": "<p>The tide turns at <b>noon</b>, and the <a href='/f'>ferry</a> leaves.</p>",
    "table rows": "<tr><td>Narvik</td><td>41 crates of dried cod</td><td>north quay</td></tr>",
    "nested tags": "<div>",
}


def load(folder):
    texts = (lzma.decompress(path.read_bytes()) for path in sorted(folder.glob("*.jsonl.xz")))
    return [json.loads(line) for text in texts for line in text.splitlines()]


def cpu_seconds(work, pages):
    start = time.process_time()
    for page in pages:
        work(page)
    return time.process_time() - start


def serve_as_peer(pages):
    import trafilatura

    def extract(page):
        trafilatura.extract(page["html"], url=page["url"])

    extract(pages[0])
    for start in map(int, sys.stdin):
        print(cpu_seconds(extract, pages[start : start + TURN]), flush=True)


def start_peer(folder):
    from rig.peers import python_of

    command = [python_of("trafilatura"), "-W", "ignore", __file__, folder, "--peer"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def compare(folder, pages):
    from tamis.page.source import Source
    from tamis.reader.read import ReadOptions, read_source

    def source_of(html, url):
        return Source(html.encode(), "text/html; charset=utf-8", url)

    def read(source):
        read_source(source, ReadOptions())

    sources = [source_of(page["html"], page["url"]) for page in pages]
    cpu_seconds(read, sources[:5])
    ours = theirs = 0
    with start_peer(folder) as peer:
        for start in range(0, len(pages), TURN):
            print(start, file=peer.stdin, flush=True)
            theirs += float(peer.stdout.readline())
            ours += cpu_seconds(read, sources[start : start + TURN])
    print(f"{len(pages)} pages, CPU a page: Tamis {1000 * ours / len(pages):.2f} ms,", end=" ")
    print(f"trafilatura {1000 * theirs / len(pages):.2f} ms, ratio {ours / theirs:.3f}")
    for name, unit in SHAPES.items():
        for size in (1, 4, 16):
            html = (
                "<table><tr><th>" * ("<tr>" in unit) + unit * (size * MIB // len(unit) - 1) + "end"
            )
            seconds = cpu_seconds(read, [source_of(html, "https://example.com/")])
            print(f"{name}, {size} MiB: {seconds / size:.2f} s a MiB")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    serve_as_peer(load(data)) if "--peer" in sys.argv else compare(data, load(data))
