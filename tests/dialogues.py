"""A small model-written QuAC file with rewrites, and a system whose answers depend on what it is asked."""

import json

from scoring.qa import CANNOT_ANSWER

BACKGROUND = "Mara Quill (born 1961) is a Welsh singer. She began her career in choirs, and her voice is low."
PASSAGE = (
    "Quill released her first album, Salt Roads, in 1984. Salt Roads sold two million copies. "
    "Her second album, Tin Harbour, sold badly. She later taught music in Cardiff."
)
TURNS = [
    ("What was her first album?", "Salt Roads", "What was Mara Quill's first album?"),
    ("Did it sell well?", "sold two million copies", "Did the album Salt Roads sell well?"),
    ("Did she have a dog?", CANNOT_ANSWER, "Did Mara Quill have a dog?"),
]


def quac_file(dialogues=2):
    context = f"{PASSAGE} {CANNOT_ANSWER}"

    def question(dialogue, number, text, answer):
        span = {"text": answer, "answer_start": context.index(answer)}
        return {"id": f"D{dialogue}_q#{number}", "question": text, "answers": [span], "orig_answer": span}

    def article(dialogue):
        qas = [question(dialogue, number, text, answer) for number, (text, answer, _) in enumerate(TURNS)]
        paragraph = {"id": f"D{dialogue}", "context": context, "qas": qas}
        about = {"title": "Mara Quill", "section_title": f"Part {dialogue}", "background": BACKGROUND}
        return about | {"paragraphs": [paragraph]}

    return json.dumps({"data": [article(dialogue) for dialogue in range(dialogues)]}).encode()


def canard_file(dialogues=2):
    rows = [
        {"QuAC_dialog_id": f"D{dialogue}", "Question_no": number, "Question": text, "Rewrite": rewrite}
        for dialogue in range(dialogues)
        for number, (text, _, rewrite) in enumerate(TURNS, 1)
    ]
    return json.dumps(rows).encode()


def follower(question, earlier_answers):
    """Gets the album wrong, and then answers about whichever album the question or the history names.

    It scores 2 of 3 under gold, rewrite and replace, and 1 of 3 under pred.
    """
    if "first album" in question:
        return "Tin Harbour"
    if "sell" in question:
        return "sold two million copies" if "Salt Roads" in " ".join([question, *earlier_answers]) else "badly"
    return CANNOT_ANSWER


def follower_reply(call):
    """For `model_server`."""
    return {"answer": follower(call.body["question"], [turn["answer"] for turn in call.body["history"]])}
