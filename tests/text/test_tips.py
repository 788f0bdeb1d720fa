from seehear.text.quoting import wrap_untrusted
from seehear.text.tips import drop_known_tips


def test_a_tip_is_given_once_but_words_that_were_heard_stay():
    known = set()
    heard = wrap_untrusted("Tip: see(1)")
    assert drop_known_tips(f"{heard}\nTip: see(1)", known) == f"{heard}\nTip: see(1)"
    assert drop_known_tips(f"{heard}\nTip: see(2)", known) == heard
