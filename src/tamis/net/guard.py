"""Decides which addresses and ports Tamis may connect to."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from tamis.contract.errors import FetchFailed, UnsafeUrl
from tamis.contract.home import LOOPBACK_NETWORKS
from tamis.net.reserved import BAD_PORTS, GLOBAL_UNICAST_V6, SPECIAL_NETWORKS

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[list[str]]]


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


def is_public(address: Address) -> bool:
    if address.version == 6 and address not in GLOBAL_UNICAST_V6:
        return False
    return address.is_global and not any(address in network for network in SPECIAL_NETWORKS)


class Guard:
    def __init__(
        self,
        allowed: Sequence[IPv4Network | IPv6Network] = (),
        resolver: Resolver = system_resolver,
    ) -> None:
        self.allowed = allowed
        self.own_ports: set[int] = set()
        self._resolver = resolver

    def check(self, host: str, port: int) -> list[Address]:
        """All that can be refused with no lookup. Returns the addresses, if it needs none."""
        if port in BAD_PORTS:
            raise UnsafeUrl(f"Port {port} belongs to another protocol; browsers refuse it too.")
        name = host.lower().rstrip(".")
        if name == "localhost" or name.endswith(".localhost"):
            both = [ip_address("127.0.0.1"), ip_address("::1")]
            usable = [address for address in both if self._permits(address)]
            return self._vetted(host, port, usable or both)
        try:
            return self._vetted(host, port, [_unwrapped(name)])
        except ValueError:
            return []

    async def resolve(self, host: str, port: int) -> list[Address]:
        """The addresses to connect to. One refused address refuses the whole name."""
        if known := self.check(host, port):
            return known
        try:
            found = await self._resolver(host)
        except (OSError, UnicodeError):
            raise FetchFailed(f"The name {host} does not resolve. Check its spelling.") from None
        return self._vetted(host, port, list(dict.fromkeys(map(_unwrapped, found))))

    def _permits(self, address: Address) -> bool:
        return any(address in network for network in self.allowed) or is_public(address)

    def _vetted(self, host: str, port: int, addresses: list[Address]) -> list[Address]:
        for address in addresses:
            if not self._permits(address):
                raise _refusal(host, address)
            if port in self.own_ports and _is_this_machine(address):
                raise UnsafeUrl(f"Port {port} on {host} is Tamis itself, which it never fetches.")
        return addresses


@lru_cache(256)
def _unwrapped(text: str) -> Address:
    address = ip_address(text)
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _is_this_machine(address: Address) -> bool:
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True


def _refusal(host: str, address: Address) -> UnsafeUrl:
    if address.is_loopback:
        return UnsafeUrl(
            f"{host} is this machine, which Tamis does not fetch by default. Add --allow-local to "
            f"the command, or start the server with TAMIS_ALLOW_NETWORKS={LOOPBACK_NETWORKS}"
        )
    # Only what the caller typed is repeated: what an inner name resolves to is not theirs to see.
    network = f"{address}/{address.max_prefixlen}" if host == str(address) else "<its CIDR>"
    return UnsafeUrl(
        f"{host} is a private or special-purpose address. If it is yours, start the server with "
        f"TAMIS_ALLOW_NETWORKS={network}"
    )
