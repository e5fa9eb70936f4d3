"""Small files of questions in each public layout. The texts are model-written."""

import json

FERRY = "The ferry to Skarra leaves at nine. It carries 40 cars, and Ines Bravo is its captain."
MILL = "A mill stood by the weir until 1911, when a flood took its wheel."


def span(text, passage=FERRY):
    return {"text": text, "answer_start": passage.index(text)}


def squad(**more):
    qas = [
        {"id": "when", "question": "When does the ferry leave?", "answers": [span("at nine"), span("nine")]},
        {"id": "who", "question": "Who is the captain?", "answers": [span("Ines Bravo")]},
    ]
    mill = [
        {"id": "year", "question": "Until when did the mill stand?", "answers": [span("1911", MILL)]},
        {"id": "what", "question": "What took the wheel?", "answers": [span("a flood", MILL)]},
    ]
    data = [
        {"title": "Ferry", "paragraphs": [{"context": FERRY, "qas": qas}]},
        {"title": "Mill", "paragraphs": [{"context": MILL, "qas": mill}]},
    ]
    return {"version": "1.1", "data": data, **more}


def squad_2():
    document = squad(version="v2.0")
    unanswerable = {"id": "fare", "question": "What is the fare?", "answers": [], "is_impossible": True}
    document["data"][0]["paragraphs"][0]["qas"].append(unanswerable | {"plausible_answers": [span("40")]})
    return document


def quales():
    text = "El puerto abrió el lunes. Según la alcaldesa, habrá más barcos."
    qas = [
        {"id": 1, "question": "¿Cuándo abrió?", "answers": [{"text": "el lunes", "answer_start": 3}]},
        {"id": 2, "question": "¿Cuánto costó?", "answers": [{"text": "", "answer_start": -1}]},
    ]
    return {"data": [{"title": "Puerto", "paragraphs": [{"context": text, "qas": qas}]}]}


def drop():
    def answer(number="", spans=(), **date):
        return {"number": number, "spans": list(spans), "date": {"day": "", "month": "", "year": ""} | date}

    pairs = [
        {"query_id": "cars", "question": "How many cars in two trips?", "answer": answer("80")},
        {"query_id": "names", "question": "Which names are given?", "answer": answer(spans=["Skarra", "Ines Bravo"])},
        {
            "query_id": "date",
            "question": "When was the first trip?",
            "answer": answer(day="3", month="May", year="1970"),
            "validated_answers": [answer(year="1970")],
        },
    ]
    return {"ferry_1": {"passage": FERRY, "qa_pairs": pairs}}


def quac():
    context = FERRY + " CANNOTANSWER"
    none = span("CANNOTANSWER", context)
    qas = [
        {
            "id": "C_1_q#0",
            "question": "When does it leave?",
            "answers": [span("at nine"), span("leaves at nine"), none],
            "orig_answer": span("leaves at nine"),
        },
        {"id": "C_1_q#1", "question": "Is it late?", "answers": [none], "orig_answer": none},
    ]
    article = {"title": "Skarra", "section_title": "Transport", "background": "Skarra is an island."}
    return {"data": [article | {"paragraphs": [{"id": "C_1", "context": context, "qas": qas}]}]}


def mrqa():
    detected = [{"text": "Ines Bravo", "char_spans": [[FERRY.index("Ines"), FERRY.index(" is its") - 1]]}]
    qas = [{"qid": "who", "id": "other", "question": "Who?", "answers": ["Ines Bravo"], "detected_answers": detected}]
    return [{"header": {"dataset": "Ferries", "split": "dev"}}, {"context": FERRY, "qas": qas}]


def flat():
    answers = {"text": ["1911"], "answer_start": [MILL.index("1911")]}
    return [{"id": "year", "title": "Mill", "context": MILL, "question": "Until when?", "answers": answers}]


LAYOUTS = {
    "SQuAD 1.1": squad,
    "SQuAD 2.0": squad_2,
    "QuALES": quales,
    "DROP": drop,
    "QuAC": quac,
    "MRQA": mrqa,
    "flat rows": flat,
}
RIGHT = {"when": "nine", "who": "Ines Bravo", "year": "1911", "what": "flood"}
# EM 50. F1 (1 + 2/3 + 1 + 0) / 4.
HALF_RIGHT = RIGHT | {"who": "Bravo", "what": "the weir"}


def encoded(document):
    """A list becomes JSON Lines."""
    return "\n".join(map(json.dumps, document if isinstance(document, list) else [document])).encode()


def saved(folder, document, name="gold.json"):
    (path := folder / name).write_bytes(encoded(document))
    return path
