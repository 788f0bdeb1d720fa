from seehear.ocr.vocabulary import MAX_TERMS, pick_terms


def test_names_and_jargon_are_picked_and_common_words_are_not():
    slide = "Planning for the Next Meeting\nPriya moves our sensors to Kubernetes with gRPC and sharding."
    assert pick_terms([slide, slide]) == ["Priya", "Kubernetes", "gRPC", "sharding"]


def test_paths_addresses_and_identifiers_are_not_terms():
    assert pick_terms(["/usr/kubelet https://istio.io priya@corp.example API_TOKEN=xoxbq a1b2c3d4e5 $ ls"]) == []


def test_short_headings_are_phrases_in_english_and_chinese():
    assert pick_terms(["• Hit rate\nWhat is it\n缓存命中率\n今天我们来讲一讲怎样读懂视频"]) == [
        "Hit rate",
        "缓存命中率",
    ]


def test_a_dense_screen_gives_a_bounded_list():
    words = [f"Zq{first}{second}" for first in "abcdefghij" for second in "abcdefghij"]
    assert pick_terms(["\n".join(words)]) == words[:MAX_TERMS]
