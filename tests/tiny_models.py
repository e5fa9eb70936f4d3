"""Models of the real architectures, with a few random weights, and the real ones where a test needs them."""

import json

from scoring import hub
from scoring.metrics.dialogrpt import RANKERS
from tests.conftest import unavailable

DISTILBERT, ROBERTA = "distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"
END = "<|endoftext|>"
END_ID = 256
POSITIONS = 96


def downloaded(name):
    try:
        hub.config(name)
    except hub.ModelUnavailable as error:
        unavailable(str(error))
    return name


def tiny_ranker(seed):
    import torch
    from transformers import GPT2Config, GPT2ForSequenceClassification

    torch.manual_seed(seed)
    # As in the published rankers, the token that ends a turn is also the padding.
    tokens = {"vocab_size": END_ID + 1, "bos_token_id": END_ID, "eos_token_id": END_ID, "pad_token_id": END_ID}
    shape = {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": POSITIONS}
    return GPT2ForSequenceClassification(GPT2Config(**tokens, **shape, num_labels=1, initializer_range=0.3)).eval()


def save_ranker(model, folder):
    """In the files of 2020, when the rankers were published. A token is a byte."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel

    folder.mkdir(parents=True, exist_ok=True)
    model.config.save_pretrained(folder)
    masks = {f"transformer.h.{layer}.attn.masked_bias": torch.tensor(-1e4) for layer in range(2)}
    torch.save(model.state_dict() | masks, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    vocabulary = [*sorted(ByteLevel.alphabet()), END]
    (folder / "vocab.json").write_text(json.dumps({token: number for number, token in enumerate(vocabulary)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")


def save_rankers(folder):
    for seed, ranker in enumerate(RANKERS):
        save_ranker(tiny_ranker(seed), folder / f"DialogRPT-{ranker.replace('_', '-')}")
    return folder
