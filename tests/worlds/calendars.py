from annotation.calendars import benchmarks, playground
from tests.builders import json_lines, run_jobs


def populate(world):
    conversation = playground.start(world.project, world.project.memberships.first().user)
    playground.add_turn(conversation, "CONFIDENTIAL", "FindEvents()")
    dialogue = {"turns": [{"utterance": "CONFIDENTIAL", "program": "FindEvents()"}]}
    run = benchmarks.start(world.project, [("CONFIDENTIAL.jsonl", json_lines([dialogue]))])
    run_jobs()
    return {"/calendars/": {"conversation_id": conversation.pk, "turn_number": 0, "parser_run_id": run.pk}}
