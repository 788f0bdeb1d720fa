import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models

from seehear import SeehearError
from seehear.models import EMBEDDING, ensure_model, installed_path
from tests.support.interfaces import wait_for

WIDTH = 8
# A converter that has written half of the model when the power goes.
INTERRUPTED = """
import os, sys, time
if "seehear.models.convert" in sys.orig_argv:
    with open(os.path.join(sys.orig_argv[-1], "model.bin"), "wb") as file:
        file.write(b"half")
    time.sleep(600)
"""


@pytest.fixture
def model(tmp_path, configure):
    """The user's own checkpoint of a very small BERT."""
    configure(model_cache_dir=tmp_path / "cache")
    folder, layer = tmp_path / "bert", "encoder.layer.0"
    folder.mkdir()
    linear = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    linear += ["intermediate.dense", "output.dense"]
    norms = ["embeddings.LayerNorm", f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    shapes = {f"embeddings.{table}_embeddings.weight": (2, WIDTH) for table in ("word", "position", "token_type")}
    shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH) for name in linear}
    shapes |= {f"{layer}.{name}.bias": WIDTH for name in linear}
    shapes |= {f"{name}.{part}": WIDTH for name in norms for part in ("weight", "bias")}
    dice = np.random.default_rng(0)
    save_file({name: dice.random(shape, np.float32) for name, shape in shapes.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": 1}))
    Tokenizer(models.WordLevel({"[UNK]": 0, "hello": 1}, "[UNK]")).save(str(folder / "tokenizer.json"))
    return replace(EMBEDDING, own_path=str(folder))


def test_a_conversion_killed_half_way_is_not_taken_for_whole_and_is_done_again(model, tmp_path, monkeypatch):
    from ctranslate2 import Encoder

    (tmp_path / "sitecustomize.py").write_text(INTERRUPTED)
    script = f"from seehear.models import *\nfrom seehear.models.catalogue import ModelFile\nensure_model({model!r})"
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        with subprocess.Popen([sys.executable, "-c", script]) as process:
            wait_for(lambda: list(tmp_path.rglob("model.bin")))
            converters = psutil.Process(process.pid).children(recursive=True)
            for victim in (process, *converters):
                victim.kill()
    assert installed_path(model) is None
    path = ensure_model(model)
    assert Encoder(str(path)).forward_batch([["hello"]]).last_hidden_state.shape == [1, 1, WIDTH]
    assert list(tmp_path.rglob("model.bin")) == [path / "model.bin"]


def test_a_checkpoint_that_cannot_be_converted_names_the_cause(model, tmp_path):
    (tmp_path / "bert" / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(SeehearError, match=r"Cannot convert the embedding model in .*only BERT"):
        ensure_model(model)
    assert installed_path(model) is None
