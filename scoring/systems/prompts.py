"""How a question is put to a model that writes its answers."""

from collections.abc import Sequence

from pydantic import Field

from scoring.qa import CANNOT_ANSWER
from scoring.systems.base import Message, Query
from scoring.systems.options import AdapterOptions

COPY_A_SPAN = "Answer each question with a short span copied word for word from the passage, and nothing else."
MAY_DECLINE = f"If the passage does not answer it, reply {CANNOT_ANSWER}."


class PromptOptions(AdapterOptions):
    history: int = Field(20, ge=0, le=100, description="How many of the latest turns the model sees.")
    instructions: str = Field("", max_length=5000, description="Replaces the standard instructions for questions.")


def chat_prompt(query: Query, options: PromptOptions) -> list[Message]:
    standard = COPY_A_SPAN if query.must_answer else f"{COPY_A_SPAN} {MAY_DECLINE}"
    parts = {"Title": query.title, "Background": query.background, "Section": query.section, "Passage": query.passage}
    material = [f"{label}: {text}" for label, text in parts.items() if text]
    messages = [Message("system", "\n\n".join([options.instructions or standard, *material]))]
    for turn in query.latest(options.history):
        messages += [Message("user", turn.question), Message("assistant", turn.answer)]
    return [*messages, Message("user", query.question)]


def plain_prompt(query: Query, options: PromptOptions) -> str:
    """For a model without a chat template. The wording follows the reading tasks that FLAN models were tuned on."""
    standard = "Answer the last question with a quote from the passage."
    if not query.must_answer:
        standard += ' If the question is unanswerable, say "unanswerable".'
    heading = ": ".join(filter(None, [query.title, query.section]))
    turns = [
        f"Q: {turn.question}\nA: {'unanswerable' if turn.answer == CANNOT_ANSWER else turn.answer}"
        for turn in query.latest(options.history)
    ]
    parts = [options.instructions or standard, heading, query.passage, *turns, f"Q: {query.question}\nA:"]
    return "\n\n".join(filter(None, parts))


def transcript(messages: Sequence[Message], follows_instructions: bool) -> str:
    """A conversation as plain text, for a model without a chat template."""
    instructions = [message.content for message in messages if message.role == "system"]
    turns = [message for message in messages if message.role != "system"]
    if follows_instructions and len(turns) == 1:
        return "\n\n".join([*instructions, turns[0].content])
    lines = [f"{turn.role.capitalize()}: {turn.content}" for turn in turns]
    return "\n\n".join([*instructions, "\n".join([*lines, "Assistant:"])])


def alternating(messages: Sequence[Message]) -> list[Message]:
    """The same words as turns that start with the user and alternate, which every template accepts."""
    turns = [Message("user", "")]
    for message in messages:
        role = "assistant" if message.role == "assistant" else "user"
        if role == turns[-1].role:
            turns[-1] = Message(role, f"{turns[-1].content}\n\n{message.content}".strip())
        else:
            turns.append(Message(role, message.content))
    return turns
