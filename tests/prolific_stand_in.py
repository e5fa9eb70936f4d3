"""A stand-in for Prolific: a real HTTP server on loopback that follows the documented contract."""

import itertools
import json
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "stand-in-token-0123456789abcdef"
WORKSPACE = "a" * 24
PROJECT = "b" * 24
DRAFT_NEEDS = (
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
)
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}


@cache
def private_key(key_id):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def with_fees(cents):
    return cents * 1.4  # Prolific's sums are floating point too


class Problem(Exception):
    def __init__(self, status, detail):
        self.status = status
        self.body = {"error": {"status": status, "error_code": 140007, "title": "Error", "detail": detail}}


@dataclass
class Fault:
    path: str  # a pattern
    how: object  # a status; "hang" for no reply in time; "drop" for a closed connection; "html" for a wrong body
    times: float
    after_acting: bool
    detail: object


class StandIn:
    def __init__(self):
        self.studies, self.submissions, self.bonuses = {}, {}, {}
        self.paid = Counter()  # cents of bonus, by submission
        self.calls = []  # (method, path)
        self.faults = []
        self.key_ids = ["key-1"]
        self.largest_page = 20
        self.next_host = None  # where `next` links point, if not here
        self.links_past_the_end = False
        self.on_call = lambda method, path: None
        self.stopping = threading.Event()
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    # What tests do, as Prolific's participants and its own site would.

    def fail(self, path, how, *, times=float("inf"), after_acting=False, detail="Injected fault."):
        self.faults.append(Fault(path, how, times, after_acting, detail))

    def count(self, method, path):
        return sum(each[0] == method and bool(re.search(path, each[1])) for each in self.calls)

    def new_id(self):
        return f"5f{next(self._ids):022x}"

    def add_study(self, **fields):
        study = {"reward": 150, "estimated_completion_time": 10, "total_available_places": 5, **fields}
        study = {"status": "UNPUBLISHED", "project": PROJECT, **study, "id": self.new_id()}
        self.studies[study["id"]] = study
        return study

    def add_child(self, parent):
        """One stratum of a quota or a representative sample. The parent's list of submissions lacks its rows."""
        return self.add_study(**self.studies[parent], parent=parent)["id"]

    def arrive(self, study_id, participant=None, status="ACTIVE"):
        """Take a place. Gives the parameters of the link that the participant is sent to."""
        submission = {"id": self.new_id(), "participant": participant or self.new_id(), "study_id": study_id}
        submission["parent_study_id"] = self.studies[study_id].get("parent")
        self.submissions[submission["id"]] = submission | {"status": status, "entered_code": None, "time_taken": None}
        link = {"PROLIFIC_PID": submission["participant"], "STUDY_ID": study_id, "SESSION_ID": submission["id"]}
        return self.sign(link) if self.studies[study_id].get("is_external_study_url_secure") else link

    def sign(self, link, *, key_id=None, signed_with=None, **changes):
        """A change to None leaves that claim out."""
        values = {name: value for name, value in link.items() if name != "prolific_token"}
        audience = self.studies[link["STUDY_ID"]]["external_study_url"]
        now, key_id = int(time.time()), key_id or self.key_ids[-1]
        claims = {"iss": "https://www.prolific.com", "iat": now, "exp": now + 120, "aud": audience}
        claims |= {"sub": link["SESSION_ID"], "prolific": values | {"workspace_id": WORKSPACE}, **changes}
        claims = {name: value for name, value in claims.items() if value is not None}
        token = jwt.encode(claims, private_key(signed_with or key_id), "RS256", {"kid": key_id})
        return values | {"prolific_token": token}

    def submit(self, submission_id, code="NOCODE", seconds=600, status="AWAITING REVIEW"):
        self.submissions[submission_id].update(status=status, entered_code=code, time_taken=seconds)

    # The API.

    def take_fault(self, path):
        with self._lock:
            for fault in self.faults:
                if fault.times > 0 and re.search(fault.path, path):
                    fault.times -= 1
                    return fault
        return None

    def answer(self, method, path, query, body, authorization):
        if path == "/.well-known/study/jwks.json":
            return 200, {"keys": [_public_key(key_id) for key_id in self.key_ids]}
        if authorization != f"Token {TOKEN}":
            raise Problem(401, "Invalid token.")
        with self._lock:
            return self._route(method, path.removeprefix("/api/v1/").split("/"), query, body)

    def _route(self, method, steps, query, body):
        match method, steps:
            case "GET", ["users", "me", ""]:
                return 200, {"id": "c" * 24}
            case "GET", ["projects", project, ""]:
                return 200, _find({PROJECT: {"id": PROJECT, "workspace": WORKSPACE}}, project)
            case "POST", ["study-cost-calculator", ""]:
                return 200, {"total_cost": with_fees(body["reward"] * body["total_available_places"])}
            case "GET", ["studies", ""]:
                return 200, {"results": list(self.studies.values())}
            case "POST", ["studies", ""]:
                return 201, self._draft(body)
            case "GET", ["studies", study, ""]:
                return 200, _find(self.studies, study)
            case "POST", ["studies", study, "transition", ""]:
                return 200, self._transition(_find(self.studies, study), body)
            case "GET", ["submissions", ""]:
                return 200, self._page(query)
            case "POST", ["submissions", "bulk-approve", ""]:
                return 200, self._approve([_find(self.submissions, each, 400) for each in body["submission_ids"]])
            case "POST", ["submissions", "bonus-payments", ""]:
                return 201, self._prepare(body)
            case "GET", ["submissions", submission, ""]:
                return 200, _find(self.submissions, submission)
            case "POST", ["bulk-bonus-payments", bonus, "pay", ""]:
                self.paid.update(_find(self.bonuses, bonus))  # each time, as Prolific does
                return 202, "The bonuses will be paid."
        raise Problem(404, "Not found.")

    def _draft(self, body):
        if missing := [name for name in DRAFT_NEEDS if not body.get(name)]:
            raise Problem(400, {name: ["This field is required."] for name in missing})
        codes = body.get("completion_codes", [])
        if len({each["code"] for each in codes}) < len(codes) or not isinstance(body["reward"], int):
            raise Problem(400, "Codes must be unique, and the reward in cents.")
        actions = [action for each in codes for action in each["actions"]]
        if any(action["action"] == "REQUEST_RETURN" and not action.get("return_reason") for action in actions):
            raise Problem(400, {"return_reason": ["This field is required."]})
        return self.add_study(**body)

    def _transition(self, study, body):
        if (study["status"], body["action"]) not in TRANSITIONS:
            raise Problem(400, "That transition is not possible.")
        study["status"] = TRANSITIONS[study["status"], body["action"]]
        return study

    def _page(self, query):
        rows = [each for each in self.submissions.values() if each["study_id"] == query["study"]]
        number, size = int(query.get("page", 1)), min(int(query.get("page_size", 20)), self.largest_page)
        shown = rows[(number - 1) * size : number * size]
        if number > 1 and not shown:
            raise Problem(404, "Invalid page.")
        more = number * size < len(rows) or (self.links_past_the_end and len(shown) == size)
        following = f"{self.next_host or self.url}/api/v1/submissions/?study={query['study']}&page={number + 1}"
        names = {"participant": "participant_id", "entered_code": "study_code"}
        results = [
            {names.get(name, name): value for name, value in row.items() if "study_id" not in name} for row in shown
        ]
        return {"results": results, "_links": {"next": {"href": following if more else None}}}

    def _approve(self, submissions):
        if any(each["status"] not in ("AWAITING REVIEW", "APPROVED") for each in submissions):
            raise Problem(400, "Some of these submissions are not awaiting review.")
        for each in submissions:
            each["status"] = "APPROVED"
        return "The submissions will be approved."

    def _prepare(self, body):
        own = {
            key: each
            for key, each in self.submissions.items()
            if body["study_id"] in (each["study_id"], each["parent_study_id"])
        }
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        cents = {_find(own, key, 400)["id"]: int(Decimal(amount) * 100) for key, amount in lines}
        self.bonuses[bonus_id := self.new_id()] = cents
        return {"id": bonus_id, "amount": sum(cents.values()), "total_amount": with_fees(sum(cents.values()))}


def _find(things, key, status=404):
    if key not in things:
        raise Problem(status, f"{key} was not found.")
    return things[key]


def _public_key(key_id):
    key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key(key_id).public_key(), as_dict=True)
    return key | {"kid": key_id, "alg": "RS256", "use": "sig"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stand_in, address = self.server.stand_in, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        stand_in.calls.append((self.command, address.path))
        stand_in.on_call(self.command, address.path)
        fault = stand_in.take_fault(address.path)
        if fault is None or fault.after_acting:
            query, authorization = dict(parse_qsl(address.query)), self.headers.get("Authorization")
            try:
                status, reply = stand_in.answer(self.command, address.path, query, body, authorization)
            except Problem as problem:
                status, reply = problem.status, problem.body
        if fault is None:
            self._send(status, json.dumps(reply))
        elif fault.how == "hang":
            stand_in.stopping.wait(30)
        elif fault.how == "html":
            self._send(200, "<h1>Back soon</h1>")
        elif fault.how != "drop":
            self._send(fault.how, json.dumps(Problem(fault.how, fault.detail).body))

    do_POST = do_GET

    def _send(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
