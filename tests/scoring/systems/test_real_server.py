"""The openai adapter against a server that isn't ours: `transformers serve`, with a small chat model."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

import httpx
import pytest

from scoring.systems import load_system
from scoring.systems.base import CutOff, Message, SystemFailure
from tests.conftest import unavailable
from tests.rigs.services import free_port
from tests.servers import eventually
from tests.tiny_models import downloaded

pytestmark = pytest.mark.slow
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PACKAGES = ("transformers", "accelerate", "fastapi", "openai", "uvicorn")
FRANCE = [Message("user", "What is the capital of France?")]


@pytest.fixture
def address(tmp_path):
    if missing := [name for name in PACKAGES if not find_spec(name)]:
        unavailable(f"transformers serve needs {', '.join(missing)}.")
    port, log = free_port(), tmp_path / "server.log"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", downloaded(MODEL)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)

    def is_up():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    try:
        eventually(is_up)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # the model runs in a process of its own
        server.wait()


def test_streaming_roles_a_cut_off_reply_and_an_error(address):
    """In one test, so that the server starts once however the tests are shared out."""
    from transformers import AutoTokenizer

    def system(model=MODEL, **options):
        return load_system(f"openai:{model}@{address}", {"temperature": 0, **options})

    def tokens_in(*turns):
        listed = [{"role": turn.role, "content": turn.content} for turn in turns]
        return len(tokenizer.apply_chat_template(listed, add_generation_prompt=True)["input_ids"])

    tokenizer, heard = AutoTokenizer.from_pretrained(MODEL), []
    reply = system().chat(FRANCE, heard.append)
    assert reply.text == system().complete(FRANCE) == "The capital of France is Paris."
    assert {"The capital", "The capital of France"} <= {text.strip() for text in heard}
    assert all(reply.text.startswith(text) for text in heard)
    assert reply.tokens == tokens_in(*FRANCE) + len(tokenizer.encode(reply.text + tokenizer.eos_token))

    # The count is the template's only if every turn kept its role: it adds a system prompt where there is none.
    talk = [*FRANCE, Message("assistant", "Paris."), Message("user", "And of Italy?")]
    reply = system(system_prompt="Be brief.").chat(talk, heard.append)
    assert "Rome" in reply.text
    written = len(tokenizer.encode(reply.text + tokenizer.eos_token))
    assert reply.tokens == tokens_in(Message("system", "Be brief."), *talk) + written

    with pytest.raises(CutOff) as cut_off:
        system(max_tokens=3).chat(FRANCE, heard.append)
    assert cut_off.value.tokens == tokens_in(*FRANCE) + 3
    with pytest.raises(CutOff):
        system(max_tokens=3).complete(FRANCE)

    with pytest.raises(SystemFailure, match=r"HTTP 40[04]: .*another-model") as refused:
        system("another-model").chat(FRANCE, heard.append)
    assert refused.value.tokens == 0
