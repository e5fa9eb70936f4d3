import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.access import Access
from scoring.convqa import resolvers
from scoring.convqa.coreference import Discourse, Referent, is_invalid, referents, rewritten
from scoring.convqa.rules import Rules
from scoring.errors import InputError
from scoring.qa import CANNOT_ANSWER
from scoring.systems import load_system
from scoring.systems.base import Exchange, SystemFailure
from tests.dialogues import BACKGROUND
from tests.model_server import completion, model_server
from tests.plugins import install

SINGER = {"title": "Mara Quill", "background": BACKGROUND}
BAND = {"title": "The Lanterns (band)", "background": "The Lanterns are an Irish folk band. They formed in 1990."}
ALBUM = ("What was her first album?", "In 1984 she released Salt Roads in Wales.")


def rewrite(question, *turns, about=SINGER, resolver=None):
    discourse = Discourse(question, tuple(Exchange(*turn) for turn in turns), **about)
    return rewritten(question, referents(resolver or Rules(), discourse))


@pytest.mark.parametrize(
    ("turns", "question", "expected"),
    [
        ([], "Where was she born?", "Where was Mara Quill born?"),
        ([], "Did her parents like her music?", "Did Mara Quill's parents like her music?"),
        ([], "Who taught her?", "Who taught Mara Quill?"),
        ([ALBUM], "Did it sell well?", "Did Salt Roads sell well?"),
        ([ALBUM], "Who produced the record?", "Who produced Salt Roads?"),
        ([ALBUM], "Did that album chart?", "Did Salt Roads chart?"),
        ([ALBUM, ("Did it sell?", "It sold well in Japan.")], "What was its theme?", "What was Salt Roads' theme?"),
        ([("Did she marry?", "She married Idris Pryce.")], "What did he do?", "What did Idris Pryce do?"),
        ([("Did she marry?", "She married Idris Pryce.")], "Did they part?", "Did Mara Quill and Idris Pryce part?"),
        ([("Where was she born?", "in Aberystwyth")], "Who lived there?", "Who lived in Aberystwyth?"),
        (
            [("And then?", "In 1990, Quill lost a lawsuit.")],
            "What came after that?",
            "What came after Quill lost a lawsuit?",
        ),
    ],
)
def test_rules_put_in_what_a_question_refers_to(turns, question, expected):
    assert rewrite(question, *turns) == expected


@pytest.mark.parametrize(
    "question",
    [
        "Did Quill like her teacher?",
        "How long did it take?",
        "Is there anything else in this article?",
        "What was the next album?",
        "Did the album Tin Harbour sell?",
        "What was the song that won?",
    ],
)
def test_rules_leave_alone_what_points_at_nothing(question):
    assert rewrite(question, ALBUM) == question


def test_a_band_is_they_and_its_album_is_it():
    turn = ("What came next?", "The Lanterns released the album Wick.")
    assert rewrite("Did the band tour?", about=BAND) == "Did The Lanterns tour?"
    assert rewrite("Did their fans like it?", turn, about=BAND) == "Did The Lanterns' fans like Wick?"


WORDS = st.sampled_from("he her it they that the album band , . \" 's there after Quill of in was did 🦉 İ".split())  # noqa: SIM905
TEXTS = st.lists(WORDS | st.text(max_size=4), max_size=10).map(" ".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS, TEXTS)
def test_any_text_gives_mentions_in_order_inside_the_question(question, asked, answer, title, background):
    found = referents(Rules(), Discourse(question, (Exchange(asked, answer),), title, title, background))
    ends = [0, *(end for each in found for end in (each.start, each.end)), len(question)]
    assert ends == sorted(ends)
    assert all(each.antecedent.strip() for each in found)


@pytest.mark.parametrize(
    ("gold", "own", "invalid"),
    [
        ([], [], False),
        (["Salt Roads"], [], True),
        ([], ["Salt Roads"], True),
        (["Salt Roads"], ["Tin Harbour"], True),
        (["the album Salt Roads"], ['"salt"'], False),
        (["the album"], ["the tour"], True),
        (["Quill", "Wick"], ["Wick", "Quill"], False),
        (["Quill", "Wick"], ["Quill", "Ember"], True),
        (['"It"'], ['"It"'], False),
    ],
)
def test_a_question_is_invalid_if_counts_differ_or_no_word_is_shared(gold, own, invalid):
    assert is_invalid(*([Referent(0, 2, text) for text in texts] for texts in (gold, own))) is invalid


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Salt Roads", "Did Salt Roads sell?"),
        ('"It" refers to "Salt Roads".\nIt is an album.', "Did Salt Roads sell?"),
        ("NONE", "Did it sell?"),
        ("Abbey Road", "Did it sell?"),  # which the conversation never mentions
        ("it", "Did it sell?"),
        ("", "Did it sell?"),
    ],
)
def test_a_chat_model_is_believed_only_where_the_conversation_bears_it_out(said, expected):
    with model_server(lambda call: completion(said)) as server:
        resolver = resolvers.chat_resolver(load_system(f"openai:small@{server.url}"), "small")
        assert rewrite("Did it sell?", ("Who?", CANNOT_ANSWER), ALBUM, resolver=resolver) == expected
        assert rewrite("Who is Idris Pryce?", ALBUM, resolver=resolver) == "Who is Idris Pryce?"
    [call] = server.calls
    assert ALBUM[1] in call.body["messages"][0]["content"]


def test_a_chat_model_that_fails_is_not_taken_for_one_that_found_nothing():
    with model_server(lambda call: (400, {})) as server, pytest.raises(SystemFailure):
        rewrite("Did it sell?", ALBUM, resolver=resolvers.chat_resolver(load_system(f"openai:m@{server.url}"), "m"))
    with pytest.raises(InputError, match="doesn't write text"):
        resolvers.chat_resolver(load_system("lexical"), "lexical")


class Clusters:
    def clusters(self, text):
        if "outside" in text:
            return [[(0, len(text) + 1)]]
        return [[found.span() for found in re.finditer(same, text)] for same in (r"\bit\b|Salt Roads", "Wales")]


def test_an_installed_class_supplies_clusters_and_names_are_left_out(monkeypatch, tmp_path):
    install(monkeypatch, tmp_path, "juryroom.resolvers", mine=Clusters)
    resolver = resolvers.load_resolver("python:mine")
    assert rewrite("Did it sell in Wales?", ALBUM, resolver=resolver) == "Did Salt Roads sell in Wales?"
    assert len(referents(resolver, Discourse("Did it sell in Wales?", (Exchange(*ALBUM),)))) == 1
    with pytest.raises(SystemFailure, match="outside the text"):
        rewrite("Did it sell outside?", ALBUM, resolver=resolver)
    with pytest.raises(InputError, match="JURYROOM_ALLOW"):
        resolvers.load_resolver("python:mine", Access())
    assert (resolvers.installed(Access()), resolvers.installed(Access(python_code=True))) == ([], ["python:mine"])
