"""A forwarding proxy on loopback, in the place of a residential provider."""

import base64
import select
import socket
import threading
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer


@dataclass
class Tunnel:
    user: str
    password: str
    host: str
    port: int


class _Handler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        tunnel, granted = self._socks() if first == b"\x05" else self._http()
        forwarder = self.server.forwarder
        forwarder.tunnels.append(tunnel)
        if refusal := forwarder.refuse(tunnel):
            is_socks = isinstance(refusal, bytes)
            self.wfile.write(refusal if is_socks else f"HTTP/1.1 {refusal}\r\n\r\n".encode())
            return
        port = forwarder.ports.get(tunnel.port, tunnel.port)
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(granted)
            while True:
                for source in select.select([self.request, far], [], [])[0]:
                    if not (chunk := source.recv(65536)):
                        return
                    (far if source is self.request else self.request).sendall(chunk)

    def _http(self):
        host, _, port = self.rfile.readline().split()[1].decode().rpartition(":")
        credentials = ":"
        while line := self.rfile.readline().strip():
            if line.startswith(b"Proxy-Authorization"):
                credentials = base64.b64decode(line.split()[-1]).decode()
        return Tunnel(*credentials.split(":", 1), host, int(port)), b"HTTP/1.1 200 OK\r\n\r\n"

    def _socks(self):
        read = self.rfile.read
        read(read(1)[0])
        self.wfile.write(b"\x05\x02")
        read(1)
        user, password = (read(read(1)[0]).decode() for _ in range(2))
        self.wfile.write(b"\x01\x00")
        is_name = read(4)[3] == 3
        host = read(read(1)[0]).decode() if is_name else socket.inet_ntoa(read(4))
        tunnel = Tunnel(user, password, host, int.from_bytes(read(2)))
        return tunnel, b"\x05\x00\x00\x01" + bytes(6)


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class Forwarder:
    """It speaks CONNECT and SOCKS5. `refuse` may return a status line and headers, or bytes."""

    def __init__(self, port=0, tls=None):
        self.tunnels, self.ports, self.refuse = [], {}, lambda tunnel: None
        self._server = _Server(("127.0.0.1", port), _Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.forwarder = self
        self.address = f"127.0.0.1:{self._server.server_address[1]}"

    def divert(self, site, other):
        """Makes `other` what `site` looks like from this network."""
        self.ports[site.port] = other.port

    def to(self, site):
        return [tunnel for tunnel in self.tunnels if tunnel.port == site.port]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
