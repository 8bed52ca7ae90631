"""A real SMTP server on loopback, which keeps what it is sent."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from support.postgres import free_port


class Mailbox:
    def __init__(self, **options):
        self.messages, self.refusals, self.port = [], 0, free_port()
        self._server = Controller(
            self, hostname="127.0.0.1", port=self.port, server_hostname="mail.example", **options
        )

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            self.refusals -= 1
            return "451 Try again later"
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()


def text_of(message):
    return message.get_body(("plain",)).get_content()
