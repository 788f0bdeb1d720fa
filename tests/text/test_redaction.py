import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seehear.text.redaction import MARK, Redactor, home_of, redact
from tests.support.planted_secrets import as_tool_arguments, is_leaked, out_of_tool_arguments, plant_secrets

# Made up, and joined here so that no scanner takes this file for a leak.
KEYS = [
    "sk-" + "0123456789abcdef" * 2,
    "sk-ant-" + "api03-Zx9_" * 8,
    "ghp_" + "a1B2c3" * 6,
    "github_pat_" + "11AB_cd3" * 9,
    "AKIA" + "Q7" * 8,
    "xoxb-" + "1234-5678-AbCdEf123456XyZ",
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
        ("DB_PASSWORD={}", "k9#L(mP2vXw8"),
        ('DB_PASSWORD="{}"', "$uperSecret99"),
        ('password: "{}"', "%Gh7kLm2pQ9z"),
        ("PG_PASSWORD={}", "correct.horse.battery"),
        ("DB_PASSWORD={}\nDEBUG=1", "correct horse battery"),
        ("DB_PASSWORD={}", "Summer&Winter2026xQ"),
        ("AWS_SECRET_ACCESS_KEY={}", "/K7MDENG+bPxRfiCY/wJalr"),
        ("SECRET_KEY={}", "django-insecure-a(b$c&d=e;f#g^h"),
        ("APP_KEY={}", "base64:Zm9vYmFy+/Zm9vYmFy="),
        ('PASSWORD="{}"', 'it\\"s mine'),
        ("DB_PASSWORD=${{PW:-{}}}", "hunter2"),
        ("password: str = '{}'", "hunter2"),
        ("**API Key:** {}", "abcdefgh"),
        ('"api_keys": ["{}"]', "a1b2c3d4e5"),
        ("<password><![CDATA[{}]]></password>", "a<b&c"),
        ("sshpass -p {} ssh -p 22 box", "hunter2"),
        ("curl -u {}: https://example.invalid", "a1b2c3d4e5"),
        ("DB_PASSWORD={}", "SUPERSECRET"),
        ("passphrase: {}", "a secret for my laptop"),
        ("/maps?q=1&key={}", "z1Kxt_wgU37zYTBrq_BklQ"),
        ("openai_key: {}", "abcDEF123456"),
        ("| DB_PASSWORD | {} |", "k9Zxabc123"),
        ('<add value="{}" key="Password"/>', "hunter2"),
        ('get(url, auth=("mei", "{}"))', "hunter2"),
        ("machine box login mei password {}", "hunter2"),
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
        ("My password for staging is {}", "Sunshine99!"),
        ("change the admin password to {}.", "moonlight77"),
        ("use the password {} for the staging db", "Kx9!ab"),
        ("{} is my wifi password", "Sunshine99"),
        ("Here is my token {}", "0f3a9c41" * 4),
        ("login with admin / {}", "hunter2"),
        ("Sign in with admin/{}", "Sunshine99"),
        ("I set the password to `{}` for now", "x9!abc"),
        ("here is my token, push with it:\n\n{}", "a3tX2a2z/ZI38HSJf8_CZJKq1Ch7Nc=="),
        ("解压密码{}", "falcon2135"),
        ('- textbox "密码" [ref=e9]: {}', "battery-staple-falcon"),
        ("把数据库密码改成{}，谢谢", "abc12345"),
        ('{{"element":"Password textbox","ref":"e7","text":"{}"}}', "swordfish"),
        ("await page.fill('#password','{}')", "swordfish"),
        ("getByRole('textbox', {{ name: 'Password' }}).fill('{}')", "swordfish"),
        ("db:\n  password: {}\n", "my.secret.pw"),
        ("db.example.invalid:5432:shop:mei:{}", "swordfish"),
        ('name,password,role\r\n"Li, Mei",{},admin\r\n\r\na,b,c', "swordfish"),
        ("| 用户 | 密码 |\n|---|---|\n| mei | `{}` |\n", "swordfish"),
        (" id | api_key\n----+-----\n  1 | {}\n(1 row)", "abcdefgh"),
        ("smtp.login(user,'{}')", "swordfish"),
        ("mysqli_connect('localhost', 'root', '{}', 'shop');", "swordfish"),
        ('DriverManager.getConnection(url, "mei", "{}")', "swordfish"),
        ("User.objects.create_superuser('mei', 'mei@example.invalid', '{}')", "swordfish"),
        ("mysqladmin -u root password {}", "swordfish"),
        ("sqlplus scott/{}@db", "tiger"),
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
        "self.password = password",
        "  password: string;",
        "sign(privateKey: KeyObject, data: Buffer)",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" x',
        "login --password <password> --token {{token}} --api-key ${KEY}",
        "PASSWORD_FILE=/run/secrets/db",
        "--- PASS: TestLogin (0.01s)",
        "cat: /etc/passwd: Permission denied",
        "password: The user's password.",
        "- password: ask the user",
        "API key: provided by the user",
        "The password is hashed with Argon2id.",
        "page.fill('#password', process.env.E2E_PASSWORD);",
        "password: 请向用户询问",
        "Hash the password with argon2 or sha256 in auth_v2.py, then log in as mei@Example1.invalid",
        "| name | type |\n|---|---|\n| password | string |\n| host | string |",
        "    user, password, host,\n    port, name, mode,",
        'socket.connect("example.invalid", "8080"); login(user, password)',
        "mysql -u root -p shop && ssh -p 22 box && docker run -p 80:80 app",
        '{"key": "user-profile", "next_page_token": "a1b2c3d4e5f6"}',
        "-----BEGIN CERTIFICATE-----\n" + ("Qk1" * 21 + "x\n") * 3,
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
    text = r"/home/mei/a c:\\users\\小美\\b C:/Users/小美 /c/Users/小美/d projects/-home-mei-shop"
    result = Redactor([windows]).redact(text)
    assert (result.text, result.home_paths, result.count) == (r"~/a ~\\b ~ ~/d projects/~-shop", 5, 5)


def test_a_secret_that_is_known_from_one_text_goes_from_all():
    texts = ['Try Sun"shine&9, swordfish, swordfishes or test', json.dumps('./x Sun"shine&9'), "?q=Sun%22shine%269"]
    redactor = Redactor()
    for text in [*texts, json.dumps({"password": 'Sun"shine&9'}), "DB_PASSWORD=swordfish", "DB_PASSWORD=test"]:
        redactor.learn(text)
    assert [redactor.redact(text).text for text in texts] == [
        f"Try {MARK}, {MARK}, swordfishes or test",
        f'"./x {MARK}"',
        f"?q={MARK}",
    ]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*KEYS, "password", "TOKEN", "=", ": ", '"', "\\", "n", "/home/mei", "://a:", "@b"])))
def test_redacting_twice_changes_nothing(pieces):
    once = redact("".join(pieces)).text
    assert redact(once).count == 0


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("depth", range(3))
def test_no_part_of_a_secret_is_left_in_any_syntax_at_any_depth_of_json(seed, depth):
    for case in plant_secrets(random.Random(seed)):
        once = redact(as_tool_arguments(case.text, depth)).text
        assert not is_leaked(case, out_of_tool_arguments(once, depth).replace(MARK, "\0")), case
        assert redact(once).count == 0, case


def test_json_stays_valid_where_the_secret_is_a_number():
    assert json.loads(redact('{"password": 123456, "port": 5432}').text) == {"password": MARK, "port": 5432}
    assert json.loads(redact('{"user":"a","password":123456}').text) == {"user": "a", "password": MARK}
    assert json.loads(redact('{\n  "password": 123456,\n  "port": 1\n}').text) == {"password": MARK, "port": 1}


@settings(max_examples=200)
@given(
    st.recursive(
        st.sampled_from([*KEYS, "DB_PASSWORD=a'b\"c\\", "密码是Abc12345", "x"]) | st.integers() | st.none(),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(["password", "token", "a"]), inner)
            | inner.map(json.dumps)
        ),
        max_leaves=6,
    ),
    st.sampled_from([None, 2]),
)
def test_json_of_any_shape_is_still_json(value, indent):
    assert type(json.loads(redact(json.dumps({"a": value}, indent=indent)).text)) is dict
