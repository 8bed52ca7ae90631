"""Raw replies that bend or break HTTP, and a server that sends them as they are."""

import gzip
import io
import os
import socket
import struct
import sys
import threading
import time
import zlib
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = " ".join(f"Café {number} opens at nine." for number in range(60))
OPEN = f"<!doctype html><html><meta charset=utf-8><body><p>{TEXT}".encode()
PAGE = OPEN + b"</p></body></html>"
HALF = PAGE[: len(PAGE) // 2]
OK, HTML = b"HTTP/1.1 200 OK", b"Content-Type: text/html"
CHUNKED = b"Transfer-Encoding: chunked"
HOLD, RESET = "hold the connection open", "reset the connection"


def reply(*headers, body=PAGE, status=OK, length=True, end=b"\r\n"):
    size = len(body) if length is True else length
    stated = [] if size is None else [f"Content-Length: {size}".encode()]
    return end.join([status, HTML, *headers, *stated, b"", body])


def chunks(body=PAGE, size=b"%x", end=b"\r\n", last=b"0\r\n\r\n"):
    parts = [body[start : start + 700] for start in range(0, len(body), 700)]
    return b"".join(size % len(part) + end + part + end for part in parts) + last


def chunked(*headers, status=OK, length=None, **form):
    return reply(*headers or [CHUNKED], body=chunks(**form), status=status, length=length)


def encoded(name, body, **more):
    return reply(b"Content-Encoding: " + name, body=body, **more)


def moved(*headers, status=302, body=b"", **more):
    return reply(*headers, status=b"HTTP/1.1 %d Moved" % status, body=body, **more)


def named_gzip():
    with gzip.GzipFile("page.html", "wb", fileobj=(file := io.BytesIO())) as packer:
        packer.write(PAGE)
    return file.getvalue()


def dripped(whole):
    return [whole[start : start + 7] for start in range(0, len(whole), 7)]


GZIP, RAW = gzip.compress(PAGE), zlib.compress(PAGE, wbits=-15)
MEMBERS = gzip.compress(HALF) + gzip.compress(PAGE[len(HALF) :])
FRAMES = zstd.compress(HALF) + zstd.compress(PAGE[len(HALF) :])
FULL_HEADER = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\2\0aba\0b\0cc"
GZIPPED = CHUNKED, b"Content-Encoding: gzip"
TO = b"Location: /plain"

# Each is bytes, or a list of pieces that are sent apart.
REPLIES = {
    "plain": reply(),
    **{
        f"status line {line!r}": reply(status=line)
        for line in [
            b"HTTP/1.0 200 OK", b"HTTP/1.1 200", b"HTTP/1.1 200 ", b"HTTP/1.1  200  OK",
            b"http/1.1 200 ok", b"HTTP/1.2 200 OK", b"HTTP/2 200", b"HTTP/2.0 200 OK",
            b"HTTP/0.9 200 OK", b"HTTP 200 OK", b"HTTP/1.1", b"HTTP/1.1 OK", b"HTTP/1.1 200OK",
            b"HTTP/1.1 0200 OK", b"HTTP/1.1\t200\tOK", b"HTTP/1.1 200 Tr\xe8s bien",
            b"HTTP/1.1 200 O\x01K", b"HTTP/1.1 203 Other", b"HTTP/1.1 299 Odd", b"\r\n" + OK,
            b"\n\n" + OK, b"  " + OK, b"\xef\xbb\xbf" + OK, b"much junk " + OK, b"ICY 200 OK",
            b"HTTP/1.1 206 Partial Content",
        ]
    },
    **{
        f"header {line[:40]!r}": reply(line)
        for line in [
            b"Set-Cookie: id=a\x01b", b"X-A: one\r\n two", b"X-A: one\r\n\ttwo", b"X-A : b",
            b"no colon", b": no name", b"X A: b", b"X-\xe9: b", b"X-A: \xe9\xff", b"X-A:",
            b"X-A: a\x7fb", b"X-A: a\rb", b"X-A: a\0b", b"X(A): b", b"X-A: " + b"a" * 200_000,
            b"X-" + b"n" * 70_000 + b": b", b"Content-Type: text/html", b"Content-Type:", OK,
            b"Connection: sometimes", b"Upgrade: h2c\r\nConnection: Upgrade", TO,
            b"Transfer-Encoding: identity", b"Transfer-Encoding: none", b"Transfer-Encoding:",
        ]
    },
    "120 headers": reply(*[b"X-%d: a" % n for n in range(120)]),
    "5000 headers": reply(*[b"X-%d: a" % n for n in range(5000)]),
    "a first header that is indented": reply(status=OK + b"\r\n X-A: b"),
    "a folded encoding": reply(b"Content-Encoding:\r\n gzip", body=GZIP),
    "a space after the encoding's name": reply(b"Content-Encoding : gzip", body=GZIP),
    "bare line feeds": reply(end=b"\n"),
    "mixed line ends": OK + b"\n" + HTML + b"\n\r\n" + PAGE,
    "doubled carriage returns": OK + b"\r\r\n" + HTML + b"\r\r\nX-A: b\r\n\r\n" + PAGE,
    "no headers": OK + b"\r\n\r\n" + PAGE,
    "no status line": PAGE,
    "nothing": b"",
    "half a head": OK + b"\r\nContent-Ty",
    "a drip": dripped(chunked(*GZIPPED, body=MEMBERS)),
    "a malformed drip": dripped(chunked(status=b"http/1.1 200", end=b"\n")),
    **{
        f"interim {line!r}": line + b"\r\n\r\n" + reply()
        for line in [
            b"HTTP/1.1 100 Continue", b"HTTP/1.1 102 Processing", b"HTTP/1.1 199 Odd",
            b"HTTP/1.1 103 Early Hints\r\nX-A: b", b"HTTP/1.0 100 Continue", b"http/1.1 100",
            b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 100 Continue", b"HTTP/1.1 101 Switching",
        ]
    },
    "no length": reply(length=None),
    "no length in HTTP/1.0": reply(length=None, status=b"HTTP/1.0 200 OK"),
    **{
        f"length {form!r}": reply(length=form.format(len(PAGE)))
        for form in ["", "abc", "-1", "+{}", "00{}", "{} ", "{0}, {0}", "{};", "{}.0", "9" * 30]
    },
    "a length twice": reply(b"Content-Length: %d" % len(PAGE)),
    "two lengths": reply(b"Content-Length: 5"),
    "a length that is too long": reply(length=len(PAGE) + 50),
    "a length in characters": reply(length=len(PAGE.decode())),
    "a length in characters, kept alive": [reply(length=len(PAGE.decode())), HOLD],
    "a short length for gzip": encoded(b"gzip", GZIP, length=len(GZIP) // 2),
    "the length before gzip": encoded(b"gzip", GZIP, length=len(PAGE)),
    "bytes after the body": reply() + b"\r\n\0",
    "a page with no end tags": [reply(body=OPEN), HOLD],
    "a reset after the page": [reply(length=None), RESET],
    "chunks": chunked(),
    **{
        f"chunk size {size!r}": chunked(size=size)
        for size in [b"%X", b"%020x", b"%x ", b"%x;a=b", b'%x ; a="b"', b"%x\t", b" %x", b"0x%x"]
    },
    "chunks with line feeds": chunked(end=b"\n", last=b"0\n\n"),
    "chunks with trailers": chunked(last=b"0\r\nX-A: b\r\n\r\n"),
    "chunks with odd trailers": chunked(last=b"0\r\nno colon\r\n\r\n"),
    "chunks with no blank line": chunked(last=b"0\r\n"),
    "chunks with no last": chunked(last=b""),
    "chunks and a length": chunked(length=5),
    "chunks and a bad length": chunked(length="abc"),
    "chunks in capitals": chunked(b"Transfer-Encoding: Chunked"),
    "chunks named twice": chunked(CHUNKED, CHUNKED),
    "chunks named first": chunked(b"Transfer-Encoding: chunked, identity"),
    "chunks in HTTP/1.0": chunked(status=b"HTTP/1.0 200 OK"),
    "chunks named in HTTP/1.0": reply(CHUNKED, status=b"HTTP/1.0 200 OK"),
    "chunks only named": reply(CHUNKED, length=None),
    **{f"gzip as {n!r}": encoded(n, GZIP) for n in [b"gzip", b"GZIP", b"x-gzip", b"gzip,"]},
    **{f"plain as {n!r}": encoded(n, PAGE) for n in [b"identity", b"none", b"UTF-8", b"", b"gzip"]},
    "gzip twice": encoded(b"gzip, gzip", gzip.compress(GZIP)),
    "gzip twice, in two headers": reply(*[b"Content-Encoding: gzip"] * 2, body=gzip.compress(GZIP)),
    "gzip with no trailer": encoded(b"gzip", GZIP[:-8]),
    "gzip with half a trailer": encoded(b"gzip", GZIP[:-3]),
    "gzip with a wrong checksum": encoded(b"gzip", GZIP[:-8] + bytes(8)),
    "gzip with a name": encoded(b"gzip", named_gzip()),
    "gzip with every field": encoded(b"gzip", FULL_HEADER + RAW),
    "gzip and junk": encoded(b"gzip", GZIP + b"<!-- 0.2 s -->"),
    "gzip members": encoded(b"gzip", MEMBERS),
    "gzip as deflate": encoded(b"deflate", GZIP),
    "deflate": encoded(b"deflate", zlib.compress(PAGE)),
    "deflate with no checksum": encoded(b"deflate", zlib.compress(PAGE)[:-4]),
    "raw deflate": encoded(b"deflate", RAW),
    "raw deflate and junk": encoded(b"Deflate", RAW + b"\r\n"),
    "brotli": encoded(b"br", brotli.compress(PAGE)),
    "brotli and junk": encoded(b"BR", brotli.compress(PAGE) + b"\r\n"),
    "brotli over gzip": encoded(b"gzip, br", brotli.compress(GZIP)),
    "zstd": encoded(b"zstd", zstd.compress(PAGE)),
    "zstd frames": encoded(b"zstd", FRAMES),
    "zstd and junk": encoded(b"zstd", zstd.compress(PAGE) + b"\r\n"),
    "cut before its length": reply(body=HALF, length=len(PAGE)),
    "cut between chunks": chunked(body=HALF, last=b""),
    "cut in a chunk": chunked()[:-300],
    "cut by a reset": [reply(body=HALF, length=None), RESET],
    "cut gzip": encoded(b"gzip", GZIP[:-100]),
    "cut second member": encoded(b"gzip", MEMBERS[:-60]),
    "cut between members": chunked(*GZIPPED, body=gzip.compress(HALF), last=b""),
    "cut deflate": encoded(b"deflate", RAW[:-100]),
    "cut brotli": encoded(b"br", brotli.compress(PAGE)[:-30]),
    "cut zstd": encoded(b"zstd", FRAMES[:-30]),
    **{f"redirect {code}": moved(TO, status=code) for code in (300, 301, 302, 303, 305, 307, 308)},
    **{
        f"redirect by {line!r}": moved(line)
        for line in [
            b"location:plain", b"Location : /plain", b"Location:\r\n /plain", b"Location: \\plain",
            b"Location: /plain?a b", b"Location: /plain?\xe9", b"Location: /pl\tain",
            b"Location: /a/../plain#top", b"Location: http:plain", TO + b"\r\n" + TO,
            b"Location: /plain?a\x01b", TO + b"\r\nLocation: /other",
        ]
    },
    "redirect with bad gzip": moved(TO, b"Content-Encoding: gzip", body=b"Moved, and not gzip"),
    "redirect with bad chunks": moved(TO, CHUNKED, body=b"Moved", length=None),
    "redirect with a bad length": moved(TO, length="abc"),
    "redirect that is cut": moved(TO, length=99),
    "redirect that never ends": [moved(TO, length=99), HOLD],
    "redirect to nowhere": moved(body=PAGE),
    "an error with a page": reply(status=b"HTTP/1.1 404 Not Found"),
}  # fmt: skip


class _Handler(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        path = self.rfile.readline().split()[1].decode().partition("?")[0][1:]
        while self.rfile.readline().strip():
            pass
        name = list(REPLIES)[int(path)] if path.isdecimal() else path
        answer = REPLIES.get(name, reply(body=b"", status=b"HTTP/1.1 404 Not Found"))
        for piece in answer if isinstance(answer, list) else [answer]:
            if piece == HOLD:
                with suppress(OSError):
                    self.request.recv(1)
            elif piece == RESET:
                time.sleep(0.1)
                self.request.setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                )
                os.close(self.request.detach())
            else:
                self.request.sendall(piece)
                time.sleep(0.001)


class OddServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, name):
        return f"http://127.0.0.1:{self.server_address[1]}/{list(REPLIES).index(name)}"

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
