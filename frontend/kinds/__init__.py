"""How the organizer's pages present each study kind."""

from frontend.kinds import adversarial, calendar_chat, pairwise, qa_chat, span

KIND_PAGES = {
    "pairwise": pairwise.PAGES,
    "qa-chat": qa_chat.PAGES,
    "adversarial": adversarial.PAGES,
    "span": span.PAGES,
    "calendar-chat": calendar_chat.PAGES,
}
