from tests.annotation.kinds.qa_chat.support import Annotator, chat_study


def populate(world):
    study = chat_study(world.project, slug="CONFIDENTIAL-chat", systems={"chat-lexical": "lexical"})
    annotator = Annotator(study, "chatter").chat().judge()
    return {"/transcripts/": {"study_id": study.pk, "conversation_id": annotator.assignment.conversation.pk}}
