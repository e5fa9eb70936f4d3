"""Looks a model up in the bert-score package's tables, which know it only by its old name, without an owner."""

import csv
from pathlib import Path
from typing import Any

import bert_score
from bert_score.utils import model2layers

from scoring.errors import InputError

_FIRST_OWNERS = {"albert", "distilbert", "facebookai", "google-bert", "google-t5", "openai-community", "xlnet"}
# A fine-tuned or saved copy is told by its kind, layers and vocabulary.
_SHAPES = {
    ("distilbert", 6, 30522): "distilbert-base-uncased",
    ("distilbert", 6, 119547): "distilbert-base-multilingual-cased",
    ("bert", 12, 30522): "bert-base-uncased",
    ("bert", 24, 30522): "bert-large-uncased",
    ("bert", 12, 119547): "bert-base-multilingual-cased",
    ("roberta", 6, 50265): "distilroberta-base",
    ("roberta", 12, 50265): "roberta-base",
    ("roberta", 24, 50265): "roberta-large",
    ("xlm-roberta", 12, 250002): "xlm-roberta-base",
    ("xlm-roberta", 24, 250002): "xlm-roberta-large",
}
_BASELINES = Path(bert_score.__file__).parent / "rescale_baseline"


def known_name(model: str) -> str | None:
    """A folder counts as the model that it is named after."""
    if Path(model).is_dir():
        folder = Path(model).resolve()
        if folder.parent.name == "snapshots":  # the hub's cache has models--OWNER--NAME/snapshots/COMMIT
            folder = folder.parent.parent
        name = folder.name.lower().rpartition("--")[2]
        return next((known for known in model2layers if known.lower().rpartition("/")[2] == name), None)
    owner, _, name = model.lower().partition("/")
    name = name if owner in _FIRST_OWNERS else model.lower()
    return next((known for known in model2layers if known.lower() == name), None)


def choose_layer(model: str, config: Any, asked: int | None) -> tuple[int, list[str]]:
    """The layer, with a warning when it is a guess."""
    layers = getattr(config, "num_hidden_layers", None)
    if not layers:
        raise InputError(f"BERTScore needs a text encoder, such as roberta-base, and {model} isn't one.")
    if asked is not None:
        if asked > layers:
            raise InputError(f"{model} has {layers} layers, so there is no layer {asked}. Choose one up to {layers}.")
        return asked, []
    if (name := known_name(model)) and model2layers[name] <= layers:
        return model2layers[name], []
    twin = _SHAPES.get((config.model_type, layers, getattr(config, "vocab_size", 0)))
    layer, why = (model2layers[twin], f"as for {twin}, which has its shape") if twin else (layers, "the last")
    return layer, [f"No layer has been tuned for this model, so layer {layer} was used, {why}. Set layer to change it."]


def baseline(model: str, language: str, layer: int) -> tuple[float, float, float]:
    """The precision, recall and F1 of unrelated sentences, as the package's authors measured them."""
    name = known_name(model)
    path = _BASELINES / language / f"{name}.tsv"
    if name is None or not path.is_file():
        raise InputError(
            f"The bert-score package has no baseline for {model} in the language {language}. Turn rescaling off, or "
            "choose a model that has one, such as roberta-base for English or xlm-roberta-base for other languages."
        )
    for row in csv.DictReader(path.read_text().splitlines()):
        if int(row["LAYER"]) == layer:
            return float(row["P"]), float(row["R"]), float(row["F"])
    raise InputError(f"The bert-score package has no baseline for layer {layer} of {name}. Turn rescaling off.")
