"""Runs each sort of model on the GPU and on the processor, and prints how far the results differ.

python -m benchmarks.gpu [ENCODER]

ENCODER is BERTScore's model, by name or as a folder. The other models borrow its tokenizer and get random weights at a
real model's size, so nothing else is downloaded.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import transformers

from scoring import hub
from scoring.metrics import metric_named
from scoring.metrics.dialogrpt import RANKERS
from scoring.systems import load_system
from scoring.systems.base import Query

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
GPT2_MEDIUM = {"n_embd": 1024, "n_layer": 24, "n_head": 16, "num_labels": 1}
SMOLLM2 = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30, "num_attention_heads": 9}
SYSTEMS = {"distilbert": "extractive", "llama": "generative", "t5": "generative"}


def save_random_models(encoder: str, folder: Path) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, eos_token="[SEP]")
    end = tokenizer.eos_token_id
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": end, "eos_token_id": end, "pad_token_id": 0}
    models: dict[str, tuple[str, str, dict[str, Any]]] = {
        **{f"DialogRPT-{ranker}": ("SequenceClassification", "gpt2", GPT2_MEDIUM) for ranker in RANKERS},
        "distilbert": ("QuestionAnswering", "distilbert", {}),
        "llama": ("CausalLM", "llama", SMOLLM2),
        "t5": ("Seq2SeqLM", "t5", {"decoder_start_token_id": 0, "initializer_factor": 2.0}),
    }
    torch.manual_seed(0)
    for name, (head, family, shape) in models.items():
        config = transformers.AutoConfig.for_model(family, **tokens, **shape)
        model = getattr(transformers, f"AutoModelFor{head}").from_config(config)
        if model.can_generate():
            model.generation_config.forced_eos_token_id = end  # or a random model would never finish its reply
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)


def scores(name: str, **options: Any) -> torch.Tensor:
    """Every measure of every reply. One system's replies are longer than the models read."""
    metric = metric_named(name, **options)
    gold = metric.read_gold(FIXTURES / "tutoring/dialogues.jsonl")
    runs = {}
    for system in ("socratic", "lecturer", "cheerleader"):
        rows = map(json.loads, (FIXTURES / f"tutoring/{system}.jsonl").read_text().splitlines())
        runs[system] = {row["id"]: row["text"] for row in rows}
    runs["long"] = {item: f"{text} " * 60 for item, text in runs["lecturer"].items()}
    results = metric.score(gold, runs, lambda share: None).values()
    measures = [measure for result in results for measure in result.measures.values()]
    print(f"  {hub.device()}: {next(iter(results)).signature}")
    return torch.tensor([value for measure in measures for value in measure.per_item.values()], dtype=torch.float64)


def answers(spec: str) -> list[str]:
    system = load_system(spec, {"max_tokens": 16} if spec.startswith("generative") else {})
    articles = json.loads((FIXTURES / "preguntas-noticias/gold.json").read_text())["data"]
    passages = [passage for article in articles for passage in article["paragraphs"]]
    queries = [Query(qa["question"], each["context"], must_answer=True) for each in passages for qa in each["qas"]]
    return [system.answer(query).text for query in queries]


def on_processor(work: Any, *arguments: Any, **options: Any) -> Any:
    hub.forget()
    with patch("scoring.hub.device", return_value="cpu"):
        result = work(*arguments, **options)
    hub.forget()
    return result


def compare(encoder: str, folder: Path) -> None:
    exact = on_processor(scores, "bertscore", model=encoder)
    for precision in ("float32", "bfloat16", "int8"):
        difference = (scores("bertscore", model=encoder, precision=precision) - exact).abs().max()
        print(f"BERTScore, asked for in {precision}: largest difference {difference:.1e} in {len(exact)} scores")
    exact = on_processor(scores, "dialogrpt", model=str(folder))
    difference = (scores("dialogrpt", model=str(folder)) - exact).abs().max()
    print(f"DialogRPT: largest difference {difference:.1e} in {len(exact)} scores")
    for name, adapter in SYSTEMS.items():
        spec = f"{adapter}:{folder / name}"
        wanted = on_processor(answers, spec)
        same = sum(one == other for one, other in zip(answers(spec), wanted, strict=True))
        print(f"{adapter}, {name}: {same} of {len(wanted)} answers are the same, among {len(set(wanted))} distinct")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("encoder", nargs="?", default="sentence-transformers/all-MiniLM-L6-v2")
    encoder = parser.parse_args().encoder
    if hub.device() == "cpu":
        parser.error("torch finds no GPU here.")
    print(f"Device {hub.device()}, torch {torch.__version__}, transformers {transformers.__version__}")
    with tempfile.TemporaryDirectory() as scratch:
        save_random_models(encoder, Path(scratch))
        compare(encoder, Path(scratch))
