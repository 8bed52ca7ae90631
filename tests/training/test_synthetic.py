"""The generator of labelled sites: its labels are true, and a seed decides everything."""

import re
from html import unescape

import pytest
from synthetic import other_page, site, small_site


def strings(expected):
    for record in expected if isinstance(expected, list) else [expected]:
        for label in record.values():
            yield from label["all"] if isinstance(label, dict) else label


@pytest.mark.parametrize("make", [site, small_site])
def test_every_label_is_in_its_page(make):
    for seed in range(120):
        for page in make(seed)["pages"]:
            source, text = unescape(page["html"]), unescape(re.sub("<[^>]*>", "", page["html"]))
            for answer in strings(page["expected"]):
                assert answer, seed
                assert answer in text or answer in source, (seed, answer)


def test_a_site_has_named_fields_and_two_designs():
    for seed in range(40):
        made = site(seed)
        assert 3 <= len(made["fields"]) <= 10
        assert all(3 <= len(field["names"]) <= 6 for field in made["fields"].values())
        assert [page["design"] for page in made["pages"]] == [0, 0, 0, 1, 1]
        assert made["pages"][0]["url"] == made["pages"][3]["url"]


def test_a_seed_gives_the_same_result_twice():
    for seed in range(15):
        assert site(seed) == site(seed) != site(seed + 1)
        assert other_page(seed) == other_page(seed)


def test_other_pages_come_in_both_types():
    assert {other_page(seed)["type"] for seed in range(60)} == {"empty", "other"}


def test_a_small_site_is_small_and_seeded():
    for seed in range(400):
        made = small_site(seed)
        assert made == small_site(seed)
        assert 1 <= len(made["fields"]) <= 4
        assert [page["design"] for page in made["pages"]] == [0, 0, 0, 1, 1]
        assert made["pages"][0]["url"] == made["pages"][3]["url"]
        for page in made["pages"]:
            assert len(page["html"]) < 3000
            assert isinstance(page["expected"], list) == made["is_list"]


def test_a_small_site_that_must_be_taught_shows_its_values_first():
    taught = [made for made in map(small_site, range(200)) if made.get("taught_only")]
    assert taught
    assert all(all(made["pages"][0]["expected"].values()) for made in taught)
