"""How surely a name announces a secret, judged by the words that it is made of."""

import re
from enum import IntEnum
from functools import lru_cache


class Secrecy(IntEnum):
    """What a value must look like to be hidden under a name."""

    NONE = 0
    POSSIBLE = 1
    """Only a long random value: `key`, `signature`, `token_cache`."""
    LIKELY = 2
    """A value that is no ordinary word: `token`, `auth`, `STRIPE_KEY`."""
    SURE = 3
    """Any value: `password`, `api_key`, `GITHUB_TOKEN`."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SURE_ENDINGS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "sessdata",
    "pgpass",
    "sshpass",
    "dbpass",
    "storepass",
    "keypass",
)
_SHORT_PASSWORDS = _words("pass pwd pw psw pswd")
_LIKELY = _words("auth authorization credential credentials creds cookie passwords secrets psk jwt bearer pepper")
_POSSIBLE = _words("keys tokens salt sig signature sessionid sessid phpsessid jsessionid pat dsn webhook")
_SECRET_KEYS = _words(
    "access account admin api app application auth client consumer crypto decryption deploy encrypt encryption hmac "
    "jwt license licence master priv private secret service session shared signing subscription webhook write"
)
_OTHER_KEYS = _words(
    "cache column dict field foreign group hash hot host id idempotency index lookup map meta object partition "
    "primary pub public publishable range ref registry routing row shard site sort storage unique"
)
_SECRET_TOKENS = _words("access api app auth bearer bot client csrf id oauth private refresh secret security session")
_OTHER_TOKENS = _words(
    "bos cancel cancellation cls continuation current end eos first last mask next pad page per prev sep start "
    "stop sync unk"
)
# A name that starts so is a switch or a limit.
_SWITCHES = _words("allow ask can enable has hide is max min no num require requires show skip use")
# A name that ends so says something about a secret, and holds none.
_DESCRIPTORS = _words(
    "age algorithm arn at audience backend budget callback class cmd command count days dir domain enabled encoding "
    "endpoint env error expiration expires expiry field file filename format header helper hint host id input "
    "issuer kind label len length lifetime limit location max message method min minutes mode ms name param "
    "path pattern placeholder policy port prefix prompt provider re ref regex region required rules scheme scope "
    "seconds size source status stdin strength time timeout title ttl type uri url usage user username var version"
)


@lru_cache(maxsize=4096)
def rate_name(name: str) -> Secrecy:
    """Rate a variable's, field's, header's or option's name, in any case and with any separators."""
    words = [word.lower() for word in _WORD.findall(name)]
    if (
        not words
        or not _DESCRIPTORS.isdisjoint([words[-1], words[-1].removesuffix("s")])
        or (words[0] in _SWITCHES and len(words) > 1)
    ):
        return Secrecy.NONE
    ratings = [_rate_word(before, word, name) for before, word in zip(["", *words], words, strict=False)]
    # Words after the telling one, as in SECRET_KEY_BASE, leave a variable what it was. In code they mostly do not.
    inner = max(ratings[:-1], default=Secrecy.NONE)
    return max(ratings[-1], inner if name.isupper() else Secrecy(max(inner - 1, 0)))


def _rate_word(before: str, word: str, name: str) -> Secrecy:
    if word.endswith(_SURE_ENDINGS):
        return Secrecy.SURE
    if word in _SHORT_PASSWORDS:
        return Secrecy.SURE if word != "pass" or (before and name.isupper()) or before == "db" else Secrecy.LIKELY
    if word.endswith("token"):
        kind = word.removesuffix("token") or before
        if kind in _OTHER_TOKENS:
            return Secrecy.NONE
        return Secrecy.SURE if kind in _SECRET_TOKENS or name.isupper() else Secrecy.LIKELY
    if word.endswith("key"):
        return _rate_key(word, before, name)
    if word in _LIKELY or (word == "keys" and before in _SECRET_KEYS) or (word in ("salt", "pin") and name.isupper()):
        return Secrecy.LIKELY
    return Secrecy.POSSIBLE if word in _POSSIBLE else Secrecy.NONE


def _rate_key(word: str, before: str, name: str) -> Secrecy:
    kind = word.removesuffix("key") or before
    if kind in _SECRET_KEYS:
        return Secrecy.SURE
    # A monkey is no key, and a SENDGRIDKEY may be one.
    if kind in _OTHER_KEYS or (word != "key" and not name.isupper() and not kind.endswith("api")):
        return Secrecy.NONE
    return Secrecy.LIKELY if word == "key" and before and name.isupper() else Secrecy.POSSIBLE
