import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seehear.text.redaction import home_of, redact

# Made up, and joined here so that no scanner takes this file for a leak.
KEYS = [
    "sk-" + "0123456789abcdef" * 2,
    "sk-ant-" + "api03-Zx9_" * 8,
    "ghp_" + "a1B2c3" * 6,
    "github_pat_" + "11AB_cd3" * 9,
    "AKIA" + "Q7" * 8,
    "xoxb-" + "1234-5678-abcdef123456",
    "hf_" + "aB" * 17,
    "AIza" + "Sy9-x" * 7,
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
]


@pytest.fixture(autouse=True)
def _at_home(monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "/home/mei")


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("around", ["use {} here", "我的钥匙{}不要外传", r'{{"command": "ls\n{}\nls"}}'])
def test_a_vendors_key_goes_and_its_surroundings_stay(key, around):
    result = redact(around.format(key))
    assert (result.text, result.secrets) == (around.format("[REDACTED]"), 1)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("export DB_PASSWORD={}", "hunter2"),
        ("password: {}\nuser: mei", "swordfish"),
        ('{{"password": "{}"}}', "correct horse"),
        ("api_key = '{}'", "abcdefghijkl"),
        ("MY_SERVICE_TOKEN={} make", "abcdefghijkl"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalr/K7MDENG+bPxRfi" * 2),
        ("postgres://mei:{}@db/shop", "p@ss!word"),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefgh.ijkl"),
        ("https://example.invalid/?access_token={}&page=2", "a1b2c3d4e5"),
        ("mysql --password {} shop", "hunter2"),
        ("密码是{}，别忘了", "Abc12345"),
        ("Cookie: {}", "SESSDATA=ab12cd34%2C17; b=1"),
        ("a\n{}\nb", "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nIBAAKC\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_named_secret_goes_in_plain_text_and_in_json(around, secret):
    text, expected = around.format(secret), around.format("[REDACTED]")
    assert redact(text).text == expected
    assert json.loads(redact(json.dumps(text, ensure_ascii=False)).text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "def login(password: str, token=token):",
        "token = get_token(user)",
        'api_key = os.environ["API_KEY"]',
        "API_KEY=$API_KEY",
        "if password == expected:",
        '{"max_tokens": 100000000}',
        "PWD=/srv/app",
        "pip install sk-learn-compatible-estimators",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "http://localhost:8080/a@b",
        "/home/meiling/a and /mnt/home/mei",
    ],
)
def test_ordinary_code_and_paths_stay(text):
    assert redact(text).text == text


def test_the_home_folder_becomes_a_tilde_in_every_spelling():
    windows = home_of(r"C:\Users\小美\proj")
    result = redact(r"/home/mei/a c:\\users\\小美\\b C:/Users/小美 /c/Users/小美/d", other_homes=[windows])
    assert (result.text, result.home_paths, result.count) == (r"~/a ~\\b ~ ~/d", 4, 4)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.sampled_from([*KEYS, "password", "TOKEN", "=", ": ", '"', "\\", "n", "/home/mei", "://a:", "@b"])))
def test_redacting_twice_changes_nothing(pieces):
    once = redact("".join(pieces)).text
    assert redact(once).count == 0
