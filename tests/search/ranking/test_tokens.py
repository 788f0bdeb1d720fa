from tokenizers import Tokenizer

from seehear.models import EMBEDDING, installed_path
from seehear.search.ranking.tokens import SentenceTokenizer
from tests.support.shared import need_models


def test_a_query_gets_the_tokens_that_the_whole_vocabulary_gives():
    need_models(EMBEDDING)
    path = installed_path(EMBEDDING) / "tokenizer.json"
    whole = Tokenizer.from_file(str(path)).compile()
    own = SentenceTokenizer(path)
    for text in (
        "How do I mask a layer?",
        "預算，够吗？ＡＢＣ～",
        "नमस्ते cafe\u0301 ﬁn 🙂",
        "a <mask> </s> b",
        "xyzzyqq",
        "rotate, distribute, true/false 整 是",
    ):
        assert own.encode([text]) == [list(whole.encode(text).ids)]
