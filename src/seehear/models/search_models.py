"""The models that only search uses, pinned by revision and SHA-256."""

from seehear.models.catalogue import Model, ModelFile

PICTURES = Model(
    "pictures",
    "siglip2-base-patch16-224",
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    (
        ModelFile("tokenizer.model", 4241003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
        ModelFile("model.safetensors", 1500800904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
    ),
    converter="siglip",
    converted_file="pictures.onnx",
    runtime="onnxruntime",
)

RERANKER = Model(
    "reranker",
    "ms-marco-MiniLM-L6-v2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    (
        ModelFile("config.json", 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        ModelFile("tokenizer.json", 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        ModelFile("model.safetensors", 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    ),
    converter="cross_encoder",
    converted_file="reranker.onnx",
    runtime="onnxruntime",
)
