import pytest

from annotation.kinds.qa_chat.evidence import counted_chats
from tests.annotation.kinds.qa_chat.support import Annotator, chat_study

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "validators, labels, verdict",
    [
        (1, ["correct"], "correct"),
        (1, ["incorrect", "incorrect"], "incorrect"),
        (1, ["unanswerable", "correct"], "correct"),
        (1, ["incorrect", "invalid", "incorrect"], "incorrect"),
        (1, ["incorrect", "invalid", "invalid"], "correct"),  # still tied, after the most judges that are called
        (2, ["incorrect", "correct"], "correct"),
        (2, ["incorrect", "invalid", "incorrect"], "incorrect"),
    ],
)
def test_a_tie_with_the_author_calls_another_judge(validators, labels, verdict):
    study = chat_study(validators=validators)
    Annotator(study, "author").chat().judge("correct", "correct")
    for number, label in enumerate(labels):
        Annotator(study, f"validator{number}").judge(label, "correct")
    assert not study.tasks.filter(open_slots__gt=0).exists()
    assert counted_chats(study)[0].turns[0].verdict == verdict


def test_no_judge_is_called_while_one_is_still_at_work():
    study = chat_study(validators=2)
    Annotator(study, "author").chat().judge("correct", "correct")
    first, _ = Annotator(study, "first"), Annotator(study, "second")
    first.judge("incorrect", "correct")
    assert not study.tasks.filter(open_slots__gt=0).exists()
