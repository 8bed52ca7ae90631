import pytest

from tamis.contract.errors import TargetError
from tamis.contract.scrape import Meta, Metadata, ScrapeReply
from tamis.jobs.watching.outages import check_is_the_page


def test_a_list_that_was_cut_short_is_not_compared():
    url = "https://shop.example/kettles"
    reply = ScrapeReply(data=[{"name": "Kettle"}], metadata=Metadata(), meta=Meta(tier="compiled"))
    check_is_the_page(url, reply)
    reply.meta.truncated = True
    with pytest.raises(TargetError, match="not expanded to its end"):
        check_is_the_page(url, reply)
