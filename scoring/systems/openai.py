"""Any server that speaks OpenAI's chat completions: `openai:MODEL@https://example.org/v1`."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import Field

from scoring.errors import InputError
from scoring.systems import Setup
from scoring.systems.base import Message, Query, Reply, SystemFailure
from scoring.systems.endpoint import Endpoint, EndpointOptions, check_url
from scoring.systems.prompts import PromptOptions, chat_prompt
from scoring.systems.replies import OUT_OF_TOKENS, free_text, without_reasoning, written_reply

TARGET = re.compile(r"(?P<model>\S{1,200}?)@(?P<url>https?://.*)", re.IGNORECASE)
ROUTE = "/chat/completions"
# Some servers give these as the finish_reason, with HTTP 200 and the words that they had so far.
BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class Options(EndpointOptions, PromptOptions):
    max_tokens: int = Field(512, ge=1, le=100_000, description="The longest reply, with any reasoning, in tokens.")
    max_tokens_name: Literal["max_tokens", "max_completion_tokens"] = Field(
        "max_tokens", description="What the server calls that limit. OpenAI's newer models need max_completion_tokens."
    )
    temperature: float | Literal["default"] = Field(
        0, description="0 makes replies repeatable. Write default for a model that refuses this setting."
    )
    seed: int | None = Field(None, description="Sent to the server, if given.")


@dataclass(frozen=True)
class OpenAIChat:
    model: str
    endpoint: Endpoint
    options: Options

    def answer(self, query: Query) -> Reply:
        return written_reply(self.complete(chat_prompt(query, self.options)), query.passage)

    def complete(self, messages: Sequence[Message]) -> str:
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [asdict(message) for message in messages],
            self.options.max_tokens_name: self.options.max_tokens,
        }
        if self.options.temperature != "default":
            body["temperature"] = self.options.temperature
        if self.options.seed is not None:
            body["seed"] = self.options.seed
        return _content(self.endpoint.post(body, ROUTE))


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


def _content(reply: Any) -> str:
    try:
        choice = reply["choices"][0]
        content, ending = choice["message"].get("content"), choice.get("finish_reason")
        refusal = choice["message"].get("refusal")
    except (KeyError, IndexError, TypeError, AttributeError):
        raise SystemFailure("The endpoint's reply is not a chat completion. Check its address.") from None
    if isinstance(content, list):
        content = "".join(str(part["text"]) for part in content if isinstance(part, dict) and part.get("text"))
    if ending == "content_filter":
        raise SystemFailure("The endpoint's content filter withheld the reply.")
    if ending in BROKEN_OFF:
        raise SystemFailure(f"The endpoint broke off its reply (finish_reason: {ending}).")
    # A refusal is the model's own reply, and asking again would only bring it back.
    text = next((said for said in (content, refusal) if isinstance(said, str) and said.strip()), "")
    text = without_reasoning(text)
    if not text and ending == "length":
        raise SystemFailure(OUT_OF_TOKENS)
    return free_text(text)
