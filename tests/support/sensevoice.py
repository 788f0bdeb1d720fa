"""Small models with the inputs, outputs and metadata of sherpa-onnx's SenseVoice, whose weights are out of reach."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

LANGUAGE_IDS = {"auto": 0, "zh": 3, "en": 4, "yue": 7, "ja": 11, "ko": 12}
FRAME_SECONDS = 0.06

_TAGS = ["zh", "en", "zh/en", "yue", "ja", "ko", "nospeech", "NEUTRAL", "Speech", "BGM", "Event_UNK", "withitn"]
_LETTERS = [*"开放时间早上点至下午，。0123456789", "▁", "▁the", "▁school", "The", "s", "'", "うち", "▁생각"]
_FEATURES = 560
_MAX_FRAMES = 520
_SURE = 30.0


def make_random_model(folder, seed):
    """Write a model whose tokens hang on every feature, so that any difference in the features changes them."""
    tokens = _list_tokens(_LETTERS)
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(_FEATURES, len(tokens)))
    matrix[:, [token.startswith("<") for token in tokens]] = 0
    frames = np.zeros((max(LANGUAGE_IDS.values()) + 1, _MAX_FRAMES, len(tokens)))
    frames[:, 4:] = np.where([token.startswith("<") for token in tokens], -1e4, 0)
    frames[:, 4:, 0] = 20
    for language, number in LANGUAGE_IDS.items():
        frames[number, :4] = _score_tags(tokens, language.replace("auto", "yue"), "Speech")
        frames[number, 4:] += random.normal(size=len(tokens)) * 5
    return _write(folder, tokens, matrix, frames, random.normal(-12, 1, _FEATURES), random.uniform(0.1, 0.3, _FEATURES))


def make_scripted_model(folder, peaks, *, tag="zh", event="Speech", when_told=None):
    """Write a model that gives `peaks` for any clip, or `when_told` once it is told the language.

    A peak is a time in the clip with a token, or with the probabilities of several. `<unk>` is the blank.
    """
    own, told = (
        {time: {token: 1.0} if isinstance(token, str) else token for time, token in script}
        for script in (peaks, when_told or peaks)
    )
    tokens = _list_tokens(token for script in (own, told) for chances in script.values() for token in chances)
    frames = np.zeros((max(LANGUAGE_IDS.values()) + 1, _MAX_FRAMES, len(tokens)))
    frames[:, :, 0] = _SURE
    for language, number in LANGUAGE_IDS.items():
        frames[number, :4] = _score_tags(tokens, language.replace("auto", tag), event)
        for time, chances in (told if number else own).items():
            frames[number, 4 + round(time / FRAME_SECONDS)] = [
                _SURE + np.log(chances[token]) if token in chances else 0 for token in tokens
            ]
    return _write(folder, tokens, np.zeros((_FEATURES, len(tokens))), frames, np.zeros(_FEATURES), np.ones(_FEATURES))


def _list_tokens(letters):
    return list(dict.fromkeys(["<unk>", "<s>", "</s>", *letters, *(f"<|{tag}|>" for tag in _TAGS)]))


def _score_tags(tokens, language, event):
    tags = [tokens.index(f"<|{tag}|>") for tag in (language, "NEUTRAL", event, "withitn")]
    return _SURE * np.eye(len(tokens))[tags]


def _write(folder, tokens, matrix, frames, neg_mean, inv_stddev):
    """The logits are four empty frames and `x @ matrix`, plus as much of the language's `frames` as they need."""
    constants = {"matrix": matrix.astype(np.float32), "frames": frames.astype(np.float32)}
    constants |= {"pads": np.array([0, 4, 0, 0, 0, 0])}
    constants |= {name: np.array([value], np.int32) for name, value in (("zero", 0), ("one", 1), ("four", 4))}
    nodes = [
        helper.make_node("MatMul", ["x", "matrix"], ["heard"]),
        helper.make_node("Pad", ["heard", "pads"], ["padded"]),
        helper.make_node("Gather", ["frames", "language"], ["script"]),
        helper.make_node("Add", ["x_length", "four"], ["length"]),
        helper.make_node("Slice", ["script", "zero", "length", "one"], ["part"]),
        helper.make_node("Add", ["padded", "part"], ["logits"]),
    ]
    inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "T", _FEATURES])]
    inputs += [
        helper.make_tensor_value_info(n, TensorProto.INT32, ["N"]) for n in ("x_length", "language", "text_norm")
    ]
    output = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["N", "U", len(tokens)])
    weights = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "sense-voice", inputs, [output], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    facts = {"lfr_window_size": 7, "lfr_window_shift": 6, "normalize_samples": 0, "vocab_size": len(tokens)}
    facts |= {"neg_mean": ",".join(map(str, neg_mean)), "inv_stddev": ",".join(map(str, inv_stddev))}
    facts |= {"model_type": "sense_voice_ctc", "with_itn": 14, "without_itn": 15}
    facts |= {f"lang_{language}": number for language, number in LANGUAGE_IDS.items()}
    helper.set_model_props(model, {key: str(value) for key, value in facts.items()})
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.int8.onnx")
    (folder / "tokens.txt").write_bytes("".join(f"{token} {n}\n" for n, token in enumerate(tokens)).encode())
    return folder
