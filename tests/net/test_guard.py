"""The guard as a pure function: nothing here connects or looks a name up."""

import socket
from ipaddress import IPv4Address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamis.contract.errors import FetchFailed, InvalidRequest, UnsafeUrl
from tamis.net.guard import Guard
from tamis.net.urls import parse_url, site_name, site_names

REFUSED = """
127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. %31%32%37.0.0.1 １２７.０.０.１ 0 0.0.0.0
localhost LOCALHOST. app.localhost 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1
192.0.0.8 192.0.2.1 192.88.99.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
[::] [::1] [::ffff:127.0.0.1] [::ffff:100.64.0.1] [::ffff:224.0.0.1] [::127.0.0.1] [::ffff:0:a00:1]
[64:ff9b::a00:1] [64:ff9b:1::1] [2002:a00:1::] [2001::1] [2001:db8::1] [fc00::1] [fe80::1]
[fec0::1] [ff02::1] [3fff::1] [5f00::1] [100:0:0:1::1] [4000::1] example.com:25 example.com:6667
"""


def check(text, guard=None):
    url = parse_url(text)
    return (guard or Guard()).check(url.host, url.port)


def resolving(*addresses):
    async def resolver(host):
        return list(addresses)

    return Guard(resolver=resolver)


@pytest.mark.parametrize("host", REFUSED.split())
def test_special_addresses_are_refused_in_any_spelling(host):
    with pytest.raises(UnsafeUrl):
        check(f"http://{host}/")


@given(
    st.ip_addresses(network="10.0.0.0/8"), st.sampled_from(["{0}", "{1}", "{1:#x}", "[::ffff:{0}]"])
)
def test_no_spelling_hides_a_private_address(address, spelling):
    with pytest.raises(UnsafeUrl):
        check("http://" + spelling.format(address, int(address)))


@given(st.text())
def test_any_text_is_a_url_or_a_clear_refusal(text):
    try:
        url = parse_url(text)
    except (InvalidRequest, UnsafeUrl):
        return
    assert parse_url(url.href).origin == url.origin


@pytest.mark.parametrize(
    "url", ["file:///a", "ftp://example.com", "javascript:void(0)", "http://me:secret@example.com"]
)
def test_only_plain_web_urls_pass(url):
    with pytest.raises(UnsafeUrl) as refusal:
        parse_url(url)
    assert "secret" not in refusal.value.message


def test_public_and_allowed_addresses_pass():
    assert check("http://93.184.215.14") == [IPv4Address("93.184.215.14")]
    assert check("http://[2606:4700::1]:8443")
    assert check("http://10.1.2.3", Guard([ip_network("10.1.0.0/16")]))


async def test_one_private_answer_refuses_the_name_and_is_not_disclosed():
    with pytest.raises(UnsafeUrl) as refusal:
        await resolving("93.184.215.14", "10.9.8.7").resolve("mixed.example", 80)
    assert "10.9.8.7" not in refusal.value.message


def test_a_site_name_covers_its_subdomains_and_no_lookalike():
    name = site_name(" HTTPS://www.Example.com./a ")
    assert name in site_names(parse_url("http://shop.example.com.:8080"))
    assert name not in site_names(parse_url("https://notexample.com"))
    assert site_name("example.com:8080") not in site_names(parse_url("example.com"))


async def test_a_dns64_answer_is_vetted_as_the_address_in_it():
    assert await resolving("64:ff9b::93.184.215.14").resolve("old.example", 80)
    for inner in ("10.0.0.1", "127.0.0.1", "169.254.169.254", "100.64.0.1"):
        with pytest.raises(UnsafeUrl):
            await resolving(f"64:ff9b::{inner}").resolve("old.example", 80)


def failing(code):
    async def resolver(host):
        raise socket.gaierror(code, "failed")

    return Guard(resolver=resolver)


@pytest.mark.parametrize(
    ("code", "said", "retryable"),
    [(socket.EAI_NONAME, "does not exist", False), (socket.EAI_AGAIN, "no answer", True)],
)
async def test_only_a_resolver_that_is_down_is_worth_a_retry(code, said, retryable):
    with pytest.raises(FetchFailed, match=said) as failure:
        await failing(code).resolve("typo.example", 80)
    assert failure.value.retryable == retryable


async def test_behind_a_proxy_a_name_is_vetted_as_far_as_it_is_known():
    with pytest.raises(UnsafeUrl):
        await resolving("10.0.0.1").resolve_if_known("inner.example", 80)
    blind = failing(socket.EAI_NONAME)
    for host in ("example.com", "ec2-93-184-215-14.example.com", "v1.2.3.example.com"):
        assert await blind.resolve_if_known(host, 80) == []
    for host in ("wiki", "wiki.", "db.Internal", "a.10.0.0.1.nip.io", "app-127-0-0-1.sslip.io"):
        with pytest.raises(UnsafeUrl):
            await blind.resolve_if_known(host, 80)
