"""An OpenAI-compatible endpoint on loopback that answers from a script."""

import json

from support.site import Page, Site

TOKENS = 120  # what each answer says that it cost


def rules(root=None, **fields):
    """A proposal. Each field is its value, or `(value, selector)`."""
    pairs = {n: f if isinstance(f, tuple) else (f, None) for n, f in fields.items()}
    entries = {n: {"value": v, "selector": s, "extract": "text"} for n, (v, s) in pairs.items()}
    return {"root": root, "fields": entries}


def refusal(status, message, **more):
    return Page(json.dumps({"error": {"message": message, **more}}), status=status)


def completion(content, delay=0, finish="stop", read=TOKENS - 20, **more):
    text = content if isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": read, "completion_tokens": 20, "total_tokens": read + 20}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    body = json.dumps({"choices": [choice], "usage": usage, **more})
    return Page(body, headers={"Content-Type": "application/json"}, delay=delay)


class Model:
    """`with Model() as model: serve(**model.settings); model.says(rules(title="Dune"))`."""

    def __init__(self):
        self._site = Site()
        self._site.fallback = self._answer
        self.settings = {"TAMIS_MODEL": "scripted", "TAMIS_MODEL_URL": f"{self._site.url}/v1"}
        self.says(rules())

    def says(self, *answers):
        """Each is text, JSON, a `Page`, or a function of the request. The last one repeats."""
        self._answers, self.requests, self.headers, self.paths = list(answers), [], [], []

    def _answer(self, visit):
        self.requests.append(request := json.loads(visit.body))
        self.headers.append(visit.headers)
        self.paths.append(visit.path)
        answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Page) else completion(answer)

    def __enter__(self):
        self._site.__enter__()
        return self

    def __exit__(self, *_):
        self._site.__exit__()
