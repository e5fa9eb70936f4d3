"""Has a chat model write the next turn of a dialogue."""

from scoring.corpus import Dialogue
from scoring.systems.base import Message


def prompt_for(dialogue: Dialogue, instructions: str = "") -> list[Message]:
    """The model takes the part of whoever speaks next. The reference response is never in it."""
    responder = responder_of(dialogue)
    role = f" as the {responder}" if responder else ""
    messages = [Message("system", instructions or f"Continue this conversation{role}. Write only your next turn.")]
    for place, utterance in enumerate(dialogue.utterances):
        if responder and utterance.speaker:
            own = utterance.speaker.casefold() == responder.casefold()
        else:  # turns alternate, and the last is the other speaker's
            own = (len(dialogue.utterances) - place) % 2 == 0
        messages.append(Message("assistant" if own else "user", utterance.text))
    return messages


def responder_of(dialogue: Dialogue) -> str:
    """Who speaks next: as the file says, or else the latest speaker but the last."""
    speakers = [utterance.speaker for utterance in reversed(dialogue.utterances) if utterance.speaker]
    return dialogue.responder or next((each for each in speakers if each.casefold() != speakers[0].casefold()), "")
