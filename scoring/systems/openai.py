"""Any server that speaks OpenAI's chat completions: `openai:MODEL@https://example.org/v1`."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from pydantic import Field

from scoring.errors import InputError
from scoring.systems import Setup
from scoring.systems.base import Message, Query, Reply, SystemFailure
from scoring.systems.endpoint import BadRequest, Endpoint, EndpointOptions, check_url
from scoring.systems.prompts import PromptOptions, alternating, chat_prompt
from scoring.systems.reasoning import OUT_OF_TOKENS
from scoring.systems.replies import free_text, written_reply

TARGET = re.compile(r"(?P<model>\S{1,200}?)@(?P<url>https?://.*)", re.IGNORECASE)
ROUTE = "/chat/completions"
# Some servers give these as the finish_reason, with HTTP 200 and the words that they had so far.
BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
CUT_OFF = ("length", "max_tokens", "model_length")
NO_SYSTEM_ROLE = re.compile(r"(system|developer)\W.*not (supported|enabled)|not support\W+system|must alternate", re.I)


class Options(EndpointOptions, PromptOptions):
    max_tokens: int = Field(
        512,
        ge=1,
        le=100_000,
        description="The longest reply, with any reasoning, in tokens. Left blank, a reply may run to 8 times this.",
    )
    max_tokens_name: Literal["max_tokens", "max_completion_tokens"] = Field(
        "max_tokens", description="What the server calls that limit. The other name is used if the server asks for it."
    )
    temperature: float | Literal["default"] = Field(
        0, description="0 makes replies repeatable, where the model allows it. Write default to send none."
    )
    seed: int | None = Field(None, description="Sent to the server, if given.")


@dataclass(frozen=True)
class Dialect:
    """How to put a request so that a server takes it."""

    limit_name: str
    takes_temperature: bool = True
    takes_system_role: bool = True

    def after(self, refusal: str, options: Options) -> "Dialect":
        """As the server's refusal suggests. What someone has set is never dropped."""
        if self.limit_name == "max_tokens" and "max_completion_tokens" in refusal:
            return replace(self, limit_name="max_completion_tokens")
        if "temperature" in refusal and "temperature" not in options.model_fields_set:
            return replace(self, takes_temperature=False)
        return replace(self, takes_system_role=False) if NO_SYSTEM_ROLE.search(refusal) else self


# What each model has taught this process, so that only its first request is refused.
_dialects: dict[tuple[str, str, Options], Dialect] = {}


@dataclass(frozen=True)
class OpenAIChat:
    model: str
    endpoint: Endpoint
    options: Options

    def answer(self, query: Query) -> Reply:
        return written_reply(self.complete(chat_prompt(query, self.options)), query.passage)

    def complete(self, messages: Sequence[Message]) -> str:
        # The smaller limit comes first, as a server refuses one that is over its model's context.
        for limit in dict.fromkeys([self.options.max_tokens, self.options.most_tokens]):
            if (text := _content(self._post(messages, limit))) is not None:
                return free_text(text)
        raise SystemFailure(OUT_OF_TOKENS)

    def _post(self, messages: Sequence[Message], limit: int) -> Any:
        server = (self.endpoint.url, self.model, self.options)
        dialect = _dialects.get(server, Dialect(self.options.max_tokens_name))
        while True:
            try:
                reply = self.endpoint.post(self._request(messages, limit, dialect), ROUTE)
            except BadRequest as refusal:
                if (adapted := dialect.after(str(refusal), self.options)) == dialect:
                    raise
                dialect = adapted
            else:
                _dialects[server] = dialect
                return reply

    def _request(self, messages: Sequence[Message], limit: int, dialect: Dialect) -> dict[str, Any]:
        turns = alternating(messages, system_role=dialect.takes_system_role)
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [asdict(turn) for turn in turns],
            dialect.limit_name: limit,
        }
        if self.options.temperature != "default" and dialect.takes_temperature:
            body["temperature"] = self.options.temperature
        if self.options.seed is not None:
            body["seed"] = self.options.seed
        return body


def check(setup: Setup) -> None:
    load(setup)


def load(setup: Setup) -> OpenAIChat:
    target = TARGET.fullmatch(setup.target)
    if not target:
        raise InputError("Give the model's name, then @, then the API's address: MODEL@https://example.org/v1")
    check_url(target["url"], setup.access)
    options = Options.read(setup.options)
    base = re.sub(ROUTE + r"/?(?=$|\?)", "", target["url"])
    return OpenAIChat(target["model"], Endpoint(base, options, setup.access, setup.key), options)


def _content(reply: Any) -> str | None:
    """None if the token limit cut it off."""
    try:
        choice = reply["choices"][0]
        content, ending = choice["message"].get("content"), str(choice.get("finish_reason")).lower()
        refusal = choice["message"].get("refusal")
    except (KeyError, IndexError, TypeError, AttributeError):
        raise SystemFailure("The endpoint's reply is not a chat completion. Check its address.") from None
    if isinstance(content, list):
        content = "".join(str(part["text"]) for part in content if _is_reply(part))
    if ending == "content_filter":
        raise SystemFailure("The endpoint's content filter withheld the reply.")
    if ending in BROKEN_OFF or choice.get("error"):
        raise SystemFailure(f"The endpoint broke off its reply (finish_reason: {ending[:40]}).")
    if ending in CUT_OFF:
        return None
    # A refusal is the model's own reply, and asking again would only bring it back.
    return next((said for said in (content, refusal) if isinstance(said, str) and said.strip()), "")


def _is_reply(part: object) -> bool:
    """Other parts of the content hold the model's reasoning."""
    if not isinstance(part, dict) or part.get("thought"):
        return False
    return part.get("type", "text") in ("text", "output_text") and bool(part.get("text"))
