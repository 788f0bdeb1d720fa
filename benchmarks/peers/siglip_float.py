"""Embeds pictures and texts with the float SigLIP 2 in `transformers`, on PyTorch.

Usage: siglip_float.py MODEL REQUEST.json OUT.npz, where the request is {"pictures": [paths], "texts": [strings]}.
The output holds the unit vectors `pictures` and `texts`, and the `seconds` that the pictures took once decoded.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

BATCH = 8


def embed(items, encode):
    batches = [encode(items[first : first + BATCH]).pooler_output for first in range(0, len(items), BATCH)]
    return torch.nn.functional.normalize(torch.cat(batches)).numpy() if batches else np.empty((0, 768))


def main(name, request_path, out):
    request = json.loads(Path(request_path).read_text(encoding="utf-8"))
    model = AutoModel.from_pretrained(name).eval()
    processor = AutoProcessor.from_pretrained(name)

    def encode_pictures(images):
        return model.vision_model(**processor(images=images, return_tensors="pt"))

    def encode_texts(texts):
        tokens = processor(text=texts, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        return model.text_model(input_ids=tokens["input_ids"])

    images = [Image.open(path).convert("RGB") for path in request["pictures"]]
    with torch.inference_mode():
        embed(images[:1], encode_pictures)
        began = time.perf_counter()
        pictures = embed(images, encode_pictures)
        seconds = time.perf_counter() - began
        texts = embed([text.lower() for text in request["texts"]], encode_texts)
    np.savez(out, pictures=pictures, texts=texts, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
