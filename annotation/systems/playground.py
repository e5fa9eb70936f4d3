"""An organizer tries a live system on a passage of their own. Each has one conversation with each system."""

from django.db import transaction

from annotation.models import Conversation, System, Turn, User
from annotation.systems import catalogue, turns
from scoring.errors import InputError
from scoring.systems.base import Exchange, Query

PURPOSE = "playground"
MAX_PASSAGE, MAX_QUESTION, MAX_TURNS = 100_000, 2000, 100


def conversation_with(system: System, user: User) -> Conversation | None:
    return system.conversations.filter(user=user, purpose=PURPOSE).order_by("pk").last()


@transaction.atomic
def start(system: System, user: User, passage: str) -> Conversation:
    """It takes the place of their last conversation with this system."""
    catalogue.require(system.name, system.spec, "answers")
    passage = _text(passage.replace("\r\n", "\n"), "passage", MAX_PASSAGE)
    system.conversations.filter(user=user, purpose=PURPOSE).delete()
    return system.conversations.create(user=user, purpose=PURPOSE, setting={"passage": passage})


def ask(system: System, user: User, question: str, number: int | None = None) -> Conversation:
    """With the `number` of the turn that it is meant to be, from 0, a repeat adds nothing."""
    conversation = _started(system, user)
    earlier = list(conversation.turns.defer("query"))
    if number is not None and number < len(earlier):
        return conversation
    if len(earlier) >= MAX_TURNS:
        raise InputError(f"A conversation here has at most {MAX_TURNS} questions. Start a new one.")
    history = tuple(Exchange(turn.question, turn.reply) for turn in earlier)
    query = Query(_text(question, "question", MAX_QUESTION), conversation.setting["passage"], history)
    if turns.ask(conversation, len(earlier), query) is None:
        raise InputError("The last question has no reply yet. Wait for it, try it again, or start a new conversation.")
    return conversation


def retry(system: System, user: User) -> Conversation:
    conversation = _started(system, user)
    last: Turn | None = conversation.turns.last()
    turns.retry(last)
    return conversation


def _started(system: System, user: User) -> Conversation:
    if (conversation := conversation_with(system, user)) is None:
        raise InputError("Start a conversation first, with a passage to ask about.")
    return conversation


def _text(text: str, name: str, most: int) -> str:
    if not (text := text.replace("\0", "").strip()) or len(text) > most:
        raise InputError(f"Write a {name} of 1 to {most:,} characters.")
    return text
