"""Compares embedding models by themselves, with no keywords, on one thread.

Usage: pip install sentence-transformers && python bench/recall-models.py DATA_FOLDER MODEL...
"""

import json
import sys
import time
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer

Questions = list[tuple[str, list[str]]]


def locomo(sample: dict) -> tuple[dict[str, str], Questions]:
    sessions = [turns for turns in sample["conversation"].values() if isinstance(turns, list)]
    items = {turn["dia_id"]: turn["text"] for turns in sessions for turn in turns}
    asked = [qa for qa in sample["qa"] if qa["category"] <= 4 and items.keys() & qa.get("evidence", [])]
    return items, [(qa["question"], qa["evidence"]) for qa in asked]


def xquad(squad: dict) -> tuple[dict[str, str], Questions]:
    paragraphs = [paragraph for article in squad["data"] for paragraph in article["paragraphs"]]
    questions = [(qa["question"], [each["context"]]) for each in paragraphs for qa in each["qas"]]
    return {each["context"]: each["context"] for each in paragraphs}, questions


def hit_rate(model: SentenceTransformer, prefixed: bool, items: dict[str, str], questions: Questions, k: int) -> float:
    stored = model.encode(list(items.values()), prompt="passage: " if prefixed else None)
    asked = model.encode([text for text, _ in questions], prompt="query: " if prefixed else None)
    ids = list(items)
    nearest = model.similarity(asked, stored).topk(k).indices.tolist()
    return sum(any(ids[i] in wanted for i in row) for row, (_, wanted) in zip(nearest, questions)) / len(questions)


folder = Path(sys.argv[1])
conversation = locomo(json.loads((folder / "locomo.json").read_bytes())[0])
torch.set_num_threads(1)
for name in sys.argv[2:]:
    model = SentenceTransformer(name, device="cpu")
    prefixed = "e5-" in name
    start = time.process_time()
    turns = hit_rate(model, prefixed, *conversation, 10)
    ms = 1000 * (time.process_time() - start) / sum(map(len, conversation))
    millions = sum(weights.numel() for weights in model.parameters()) / 1e6
    print(f"{name}: {millions:.0f}M weights, {ms:.1f} ms a text, first LoCoMo conversation hit@10 {turns:.3f}")
    for language in ("en", "es"):
        paragraphs = xquad(json.loads((folder / f"xquad.{language}.json").read_bytes()))
        print(f"  XQuAD {language} hit@1 {hit_rate(model, prefixed, *paragraphs, 1):.3f}", flush=True)
