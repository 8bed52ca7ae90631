import hashlib
import json

from support.jobs import page
from support.service import run_cli


def crawl(tamis, site, *arguments):
    done = run_cli(tamis.home, "crawl", site.url, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def names(changes):
    kinds = ("new", "changed", "removed")
    return [[entry["file"].partition("/")[2] for entry in changes[kind]] for kind in kinds]


def test_a_chunks_id_outlives_changes_around_it(tamis, site):
    def ids():
        output = crawl(tamis, site, "--format", "chunks", "--max-age-ms", 0)
        return {line["id"]: line for line in map(json.loads, output.splitlines())}

    twice = "<h2>Fares</h2><p>Four pounds.</p>" * 2
    site["/"] = f"<title>Ferry</title>{twice}"
    before = ids()
    site["/"] = f"<title>Ferry</title><h2>News</h2><p>A new boat.</p>{twice}"
    after = ids()
    assert (len(before), len(after)) == (2, 3)
    first = next(iter(before))
    assert set(before) < set(after)
    assert after[first] == {
        "id": first,
        "url": site.url + "/",
        "title": "Ferry",
        "position": 1,
        "text": "## Fares\n\nFour pounds.",
        "headings": ["Ferry", "Fares"],
    }


def test_a_folder_has_an_index_a_full_text_and_its_changes(tamis, site, tmp_path):
    about = '<meta name="description" content="All about [boats]">'
    site["/"] = about + page("Home", "/a/", "/a/index.html", "/b")
    site["/a/"] = site["/a/index.html"] = page("A](x)")
    site["/b"] = page("B")
    (tmp_path / "llms.txt").write_text("Mine")
    changes = json.loads(crawl(tamis, site, "-o", tmp_path))
    assert names(changes) == [["index.md", "a/index.md", "b.md"], [], []]
    host = f"127.0.0.1_{site.port}"
    assert (tmp_path / "llms.txt").read_text() == (
        f"# Home\n\n> All about \\[boats\\]\n\n## {host}\n\n"
        f"- [Home]({host}/index.md): All about \\[boats\\]\n- [B]({host}/b.md)\n\n"
        f"## {host}/a\n\n- [A\\](x)]({host}/a/index.md)\n"
    )
    assert (tmp_path / "llms.txt.edited-1").read_text() == "Mine"
    assert (
        f"# B\n\nSource: <{site.url}/b>\n\nNotes on B." in (tmp_path / "llms-full.txt").read_text()
    )

    site["/"] = about + page("Home", "/a/index.html", "/a/", "/c")
    site["/c"] = page("C")
    changes = json.loads(crawl(tamis, site, "-o", tmp_path, "--prune"))
    assert (names(changes), changes["unchanged"]) == ([["c.md"], ["index.md"], ["b.md"]], 1)
    assert json.loads((tmp_path / "changes.json").read_text()) == changes
    full = (tmp_path / "llms-full.txt").read_text()
    assert "Notes on C" in full and "Notes on B" not in full
    assert not (tmp_path / "llms.txt.edited-2").exists()


def test_a_folder_from_the_first_release_is_brought_up_to_date(tamis, site, tmp_path):
    site["/"] = site["/index.html"] = page("Home", "/index.html", "/a/index.html", "/b/index.html")
    site["/a/index.html"], site["/b/index.html"] = page("A"), page("B")
    folder, manifest = tmp_path / f"127.0.0.1_{site.port}", {}
    for path in ("", "index.html", "a/index.html", "b/index.html"):
        url, file = f"{site.url}/{path}", folder / f"{path or 'index'}.md"
        title = path[0].upper() if "/" in path else "Home"
        document = f'---\nurl: "{url}"\ntitle: "{title}"\n---\n\n# {title}\n\nNotes on {title}.\n'
        file.parent.mkdir(exist_ok=True)
        file.write_text(document + "My note." * (title == "B"))
        manifest[url] = {
            "file": str(file.relative_to(tmp_path)),
            "digest": hashlib.sha256(document.encode()).hexdigest(),
            "origin": "",
            "via": f"{site.url}/" if path else None,
        }
    (tmp_path / ".tamis.json").write_text(json.dumps(manifest))
    assert names(json.loads(crawl(tamis, site, "-o", tmp_path))) == [[], ["index.md"], []]
    files = sorted(str(file.relative_to(folder)) for file in folder.rglob("*.md*"))
    assert files == ["a/index.md", "b/index.md", "index.md"]
    assert (folder / "b/index.md").read_text().endswith("My note.")
