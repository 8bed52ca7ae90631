"""Reading a tool's result."""

import json
import re


def text_of(result):
    return result.content[0].text


def reply_of(result):
    """The API's reply, from the line of JSON and the Markdown after it."""
    fenced = re.match(r"[^\n{]*\n<(untrusted-\w+)>\n(.*?)\n</\1>", text_of(result), re.S)
    line, _, markdown = (fenced[2] if fenced else text_of(result).partition("\n")[0]).partition(
        "\n\n"
    )
    return json.loads(line) | ({"markdown": markdown} if markdown else {})
