import json
from contextlib import closing
from datetime import date

import openpyxl
import pytest

from tamis.cli.url_lists import gather_urls, parse_urls
from tamis.contract.errors import InvalidRequest
from tamis.export.files import KINDS, write_table
from tamis.export.table import Table

C, D = "https://c.example/1", "https://c.example/2"
A, B = "https://a.example/x,y", "b.example/z"


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"URL\r\n\r\n {A} \r\n# old\r\n{B}\r\n\r\n",
        f'My links\n"{A}"\n"{B}"\n',
        f'sku,url\n1,"{A}"\n,\n2,{B}\n',
        f"sep=;\nPrices, March;\n\nName; URL \nSaw, big;{A}\nAwl;{B}\n",
        f"image\tProduct link\nhttps://c.example/1.png\t{A}\n\t{B}\n",
    ],
)
def test_lists_of_urls_as_people_save_them(text):
    assert parse_urls(text, "list").urls == [A, B]


def test_a_list_with_no_url_is_refused():
    with pytest.raises(InvalidRequest, match="`url` column"):
        parse_urls("name,price\nSaw,1.5\n", "list.csv")


@pytest.mark.parametrize("name", ["list.csv", "-"])
@pytest.mark.parametrize(
    "text",
    [
        f"{C},Saw\n{D},Awl\n",
        f"{C},saw\n{D},awl\n",
        f"{C};Big saw\n{D}\n",
        f"{C}\t1\n{D}\t2\n",
        f"Saw,{C},1.5\nAwl,{D},2\nTotal,,3.5\n",
        f'{C},"Saw, big"\n{D},Awl\n',
        f"{C},{D}",
        f"url,price\n-,(EUR)\n{C},1\n{D},2\n",
        f"url,n\n{C},1\nSubtotal,1\n{D},2\nTotal,3\n",
        f"name,url,n\nSaw,{C},1\nAwl,{D},2\nGrand total,2,3\nMade on 1 May,,\n",
        f"{C}\n{D}\nTotal: 2\n",
        json.dumps([C, D]),
    ],
)
def test_other_cells_and_totals_are_no_part_of_a_url(text, name):
    assert parse_urls(text, name).urls == [C, D]


@pytest.mark.parametrize(
    "urls",
    [
        [f"{C}?ids=1,2", f"{D}?ids=3,4"],
        [f"{C}?sort=price,asc"],
        [f"{C}/Portland,_Oregon", f"{C}/Salem,_Oregon"],
        [f"{C}/@51.5,-0.1,12z/data"],
        [f"{C};jsessionid=A1", f"{D};jsessionid=B2"],
        [C, "htp:/typo.example", D, "htp:/last.example"],
        ["total.example/a", C],
    ],
)
def test_a_line_that_is_one_url_stays_whole(urls):
    assert parse_urls("\n".join(urls), "list.txt").urls == urls


def test_a_row_that_lacks_its_url_keeps_its_place():
    assert parse_urls(f"name,url,n\nSaw,{C},1\nAwl,,2\n", "list.csv").urls == [C, ""]


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp932", "商品"), ("mac_roman", "café"), ("cp1252", "café")]
)
def test_an_old_encoding_is_named_and_never_guessed(tmp_path, encoding, word):
    file = tmp_path / "list.csv"
    file.write_text(f"url,name\n{C}/{word},{word}\n", encoding=encoding)
    with pytest.raises(InvalidRequest, match="--encoding"):
        gather_urls([str(file)])
    found = gather_urls([str(file)], encoding, with_columns=True)
    assert (found.urls, found.columns) == ([f"{C}/{word}"], [{"name": word}])
    file.write_text(f"url,name\n{C},{word}\n", encoding=encoding)
    assert gather_urls([str(file)]).urls == [C]
    with pytest.raises(InvalidRequest, match="--encoding"):
        gather_urls([str(file)], with_columns=True)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Tools"], [], ["sku", "Link", "on"], [7, C, date(2026, 5, 1)], ["007", D]]:
        sheet.append(row)
    sheet.append(["Total", 2])
    book.save(file := tmp_path / "list.xlsx")
    found = gather_urls([str(file)], with_columns=True)
    assert found.urls == [C, D]
    assert found.columns == [{"sku": "7", "on": "2026-05-01"}, {"sku": "007", "on": ""}]
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(InvalidRequest, match="workbook"):
        gather_urls([str(file)])


@pytest.mark.parametrize("field", ["url", "link"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_lists_own_links_feed_a_batch(tmp_path, kind, field):
    data = [{"title": "Saw", field: C}, {"title": "Awl", field: D}, {"title": "No link"}]
    result = {"url": "https://c.example/tools", "data": data, "meta": {}}
    with closing(Table()) as table:
        table.add(result)
        write_table(file := tmp_path / f"list.{kind}", kind, table.columns(), table.rows)
    if kind == "jsonl":
        file.write_text(json.dumps(result))
    found = gather_urls([str(file)], with_columns=True)
    assert (found.urls, found.columns) == ([C, D], [{"title": "Saw"}, {"title": "Awl"}])


def test_a_list_with_no_links_does_not_feed_its_listing_pages():
    with pytest.raises(InvalidRequest, match="holds no link"):
        parse_urls(f"url,title,data.url,fetchedAt,error\n{C},Saw,,,\n{C},Awl,,,\n", "list.csv")
