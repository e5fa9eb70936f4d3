"""Runs a whole study through Juryroom's REST API.

    python docs/reference/api_study.py http://127.0.0.1:8000 --output api-results

The token is read from JURYROOM_TOKEN, or from --token. No person rates anything: the script's one rater is named
as simulated and then excluded, and the results come from a rehearsal, which Juryroom marks as simulated.
"""

import argparse
import json
import os
import time
from pathlib import Path
from typing import Any

import httpx

EXAMPLE = Path(__file__).resolve().parents[2] / "fixtures" / "tutoring"
SIMULATED = "SIMULATED by api_study.py, not a person"


def check(response: httpx.Response) -> None:
    if response.is_error:
        response.read()
        raise SystemExit(f"{response.request.method} {response.url.path}: {response.status_code} {response.text}")


def connect(address: str, token: str | None = None) -> httpx.Client:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=address, headers=headers, timeout=60, event_hooks={"response": [check]})


def set_up(api: httpx.Client, folder: Path) -> dict[str, Any]:
    """Upload the files, add generated checks, and launch."""
    files = sorted(folder.glob("*.jsonl"))
    definition = {
        "slug": "api-demonstration",
        "kind": "pairwise",
        "data": "dialogues.jsonl",
        "systems": [file.name for file in files if file.name != "dialogues.jsonl"],
        "entry": "invitation",
        "tasks_per_rater": 4,
        "reason": "optional",
    }
    project = api.post("projects/", json={"name": "API demonstration (simulated)"}).json()
    study = api.post(
        f"projects/{project['id']}/studies/",
        data={"definition": json.dumps(definition)},
        files=[("files", (file.name, file.read_bytes())) for file in files],
    ).json()
    print(f"Planned {study['summary']['judgments']} judgments of {', '.join(study['summary']['systems'])}.")
    # Read the drafts before you add them to a real study.
    drafts = api.get(f"studies/{study['id']}/checks/drafts/").json()["checks"]
    api.post(f"studies/{study['id']}/checks/", json={"checks": [each for each in drafts if each["role"] == "gold"]})
    return api.post(f"studies/{study['id']}/launch/").json()


def take_part(address: str, personal_token: str) -> None:
    """Be a careless rater, who always picks the left side."""
    with connect(address) as stranger:
        token = stranger.post("enter/", json={"personal": personal_token}).json()["token"]
    with connect(address, token) as rater:
        rater.post("me/consent/", json={"agree": True})
        standing = rater.post("me/start/").json()
        while task := standing["task"]:
            answer = {question["field"]: "left" for question in task["step"]["questions"]} | {"reason": SIMULATED}
            standing = rater.post(f"me/tasks/{task['token']}/answer/", json={"answer": answer}).json()
        standing = rater.post("me/finish/", json={"comments": SIMULATED}).json()
    print(f"The simulated rater finished, with the code {standing['completion']['code']}.")


def wait_for_results(api: httpx.Client, study_id: int) -> dict[str, Any]:
    while not (results := api.get(f"studies/{study_id}/results/").json())["current"]:
        if results["job"] and results["job"]["state"] == "failed":
            raise SystemExit(results["job"]["error"])
        time.sleep(1)
    return results["report"]


def save(api: httpx.Client, path: str, file: Path) -> None:
    with api.stream("GET", path) as response, file.open("wb") as saved:
        saved.writelines(response.iter_bytes())
    print(f"Saved {file}.")


def main(server: str, token: str, data: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    address = f"{server.rstrip('/')}/api/v1/"
    with connect(address, token) as api:
        study = set_up(api, data)
        here = f"studies/{study['id']}"
        (invited,) = api.post(f"{here}/personal-links/", json={"names": [SIMULATED]}).json()["links"]
        try:
            take_part(f"{address}public/studies/{study['links']['token']}/", invited["token"])
        finally:
            rater = api.post(f"{here}/raters/{invited['rater']}/exclude/", json={"reason": SIMULATED}).json()
        print(f"Excluded {rater['pseudonym']}, who passed {rater['gold_passed']} of {rater['gold_seen']} gold tasks.")
        api.post(f"{here}/close/")
        save(api, f"{here}/export/?all=true", output / "simulated-excluded-votes.csv")

        rehearsal = api.post(f"{here}/rehearse/", json={"seed": 1}).json()
        for criterion in wait_for_results(api, rehearsal["id"])["document"]["analysis"]["criteria"]:
            ranking = ", ".join(f"{each['system']} {each['ability']:+.2f}" for each in criterion["systems"])
            print(f"Simulated ranking on {criterion['criterion']}: {ranking}")
        save(api, f"studies/{rehearsal['id']}/results/files/boxplot.svg", output / "simulated-boxplot.svg")
        save(api, f"studies/{rehearsal['id']}/export/", output / "simulated-votes.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server", help="the address of a running Juryroom")
    parser.add_argument(
        "--token", default=os.environ.get("JURYROOM_TOKEN"), required="JURYROOM_TOKEN" not in os.environ
    )
    parser.add_argument("--data", type=Path, default=EXAMPLE, help="a folder: dialogues.jsonl, and a file a system")
    parser.add_argument("--output", type=Path, default=Path("api-results"))
    main(**vars(parser.parse_args()))
