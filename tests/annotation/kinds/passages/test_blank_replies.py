import pytest

from annotation.models.spans import Attempt
from annotation.systems import turns
from scoring.access import EVERYTHING
from tests.annotation.kinds.passages.support import Person, game
from tests.builders import run_jobs
from tests.model_server import model_server

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "answer, won", [("", None), (" \n", None), ("\u200b", None), ('""', None), (None, None), ("CANNOTANSWER", True)]
)
def test_a_blank_reply_is_a_failure_and_no_win(settings, answer, won):
    settings.MODEL_ACCESS = EVERYTHING
    replies = ["1840"]
    with model_server(lambda call: {"answer": replies[-1]}) as server:
        writer = Person(game(systems={"remote": f"http:http://127.0.0.1:{server.server_port}/answer"}), "writer")
        run_jobs()
        replies.append(answer)
        writer.send(do="ask", question="When was it built?", **writer.select("1840"))
        run_jobs()
    assert Attempt.objects.get().won is won
    assert turns.wait_for(turns.last_turn(writer.assignment)) == ("" if won else "failed")
    assert writer.study.tasks.filter(follow_up=True).exists() is bool(won)
