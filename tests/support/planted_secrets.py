"""Made-up secrets in the places where people and programs put them, for the tests and the benchmark of redaction."""

import base64
import json
import string
from dataclasses import dataclass
from urllib.parse import quote
from xml.sax.saxutils import escape

ALPHANUMERIC = string.ascii_letters + string.digits
WORDS = ["correct", "horse", "battery", "staple", "Summer", "Winter", "dragon", "purple", "monkey", "falcon"]
PASSWORD_NAMES = ["DB_PASSWORD", "PGPASSWORD", "SMTP_PASS", "MYSQL_PWD", "ADMIN_PASSWORD_PROD", "GPG_PASSPHRASE"]
KEY_NAMES = ["SECRET_KEY_BASE", "ENCRYPTION_KEY", "APP_KEY", "OPENAI_KEY", "AWS_SECRET_ACCESS_KEY", "NPM_TOKEN"]
PASSWORD_FIELDS = ["password", "db_password", "adminPassword", "passwd", "passphrase", "spring.datasource.password"]
KEY_FIELDS = ["api_key", "apiKey", "client_secret", "access_token", "refreshToken", "private-key", "secret", "token"]


@dataclass(frozen=True)
class PlantedSecret:
    """A text, and the secret as it is written there."""

    kind: str
    text: str
    secret: str


def make_password(random):
    symbols = ALPHANUMERIC + "!#$%&()*+,-./:;<=>?@[]^_{|}~"
    return random.choice(
        [
            "".join(random.choices(symbols, k=random.randint(10, 24))),
            "".join(random.choices(ALPHANUMERIC, k=random.randint(8, 20))),
            random.choice(".-_").join(random.sample(WORDS, 3)),
            random.choice("&#@!").join(random.sample(WORDS, 2)) + str(random.randint(10, 2030)),
        ]
    )


def make_key(random):
    raw = random.randbytes(random.choice([16, 24, 30, 32, 64]))
    return random.choice([raw.hex(), base64.b64encode(raw).decode(), base64.urlsafe_b64encode(raw).decode()])


def make_vendor_key(random):
    def letters(count, alphabet=ALPHANUMERIC):
        return "".join(random.choices(alphabet, k=count))

    def part(value):
        return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")

    return random.choice(
        [
            "sk-" + letters(32, string.hexdigits[:16]),
            "sk-proj-" + letters(120, ALPHANUMERIC + "-_"),
            "ghp_" + letters(36),
            "xoxb-" + f"{letters(12, string.digits)}-{letters(13, string.digits)}-{letters(24)}",
            "AKIA" + letters(16, string.ascii_uppercase + "234567"),
            "sk_live_" + letters(99),
            "AIza" + letters(35),
            f"{part({'alg': 'HS256'})}.{part({'sub': letters(9)})}.{letters(43)}",
        ]
    )


def plant_secrets(random):
    """Yield one new secret in each place."""
    for kind, templates in TEMPLATES.items():
        for template in templates:
            is_key = "{key}" in template or ("{value}" in template and random.random() < 0.5)
            secret = make_key(random) if is_key else make_password(random)
            if "{vendor}" in template:
                secret = make_vendor_key(random)
            secret = {"XML": escape, "URL": lambda text: quote(text, safe="")}.get(kind, str)(secret)
            text = template.format(
                NAME=random.choice(KEY_NAMES if is_key else PASSWORD_NAMES),
                name=random.choice(KEY_FIELDS if is_key else PASSWORD_FIELDS),
                **dict.fromkeys(["value", "key", "password", "vendor"], secret),
            )
            yield PlantedSecret(kind, text, secret)
    yield from _plant_private_key(random)


def _plant_private_key(random):
    body = base64.encodebytes(random.randbytes(600)).decode().replace("\n", "")
    lines = [body[at : at + 64] for at in range(0, len(body), 64)]
    lines = ["-----BEGIN " + "RSA PRIVATE KEY-----", *lines, "-----END RSA PRIVATE KEY-----"]
    for margin in ("{line}", "{number:6}→{line}", "{number:6}\t{line}", "+{line}", "id_rsa:{number}:{line}"):
        numbered = [margin.format(number=number, line=line) for number, line in enumerate(lines, 1)]
        for start, end in ((0, 15), (0, 6), (4, 9), (11, 15)):
            checked = random.choice([line for line in lines[start:end] if "-" not in line])
            yield PlantedSecret("private key", "\n".join(numbered[start:end]), checked)


def as_tool_arguments(text, depth):
    """Return `text` as a tool call holds it, within JSON within JSON."""
    for _ in range(depth):
        text = json.dumps({"command": text, "timeout": 5})
    return text


def out_of_tool_arguments(text, depth):
    for _ in range(depth):
        text = json.loads(text)["command"]
    return text


def is_leaked(case, text):
    """Tell whether any four characters in a row of the secret are left, other than those that stood around it too."""
    around = case.text.replace(case.secret, "\0") if case.kind != "private key" else ""
    parts = (case.secret[at : at + 4] for at in range(len(case.secret) - 3))
    return any(part in text and part not in around for part in parts)


TEMPLATES = {
    "env file": [
        "DEBUG=1\n{NAME}={value}\nPORT=80",
        'export {NAME}="{value}"',
        "{NAME}='{value}' # rotated",
        "    12→{NAME}={value}\r\n    13→PORT=80",
        ".env:3:{NAME}={value}",
        "+{NAME}={value}",
        "ENV {NAME} {value}",
        '$env:{NAME} = "{value}"',
        "[db]\n{name} = {value}\nport = 5432",
    ],
    "YAML": [
        "db:\n  {name}: {value}\n  port: 5432",
        '  {name}: "{value}"',
        "environment:\n  - {NAME}={value}",
        "env:\n  - name: {NAME}\n    value: {value}",
        "{name}: |\n  {value}\nport: 80",
    ],
    "JSON": [
        '{{"user": "mei", "{name}": "{value}"}}',
        '{{\n  "{NAME}":"{value}"\n}}',
        '[{{"name": "{NAME}", "value": "{value}"}}]',
        "{{'{name}': '{value}'}}",
    ],
    "XML": [
        "<server><{name}>{value}</{name}></server>",
        '<add key="{name}" value="{value}" />',
        '<db user="mei" {name}="{value}"/>',
        '<entry key="{name}">{value}</entry>',
        "<name>{name}</name>\n<value>{value}</value>",
    ],
    "header": [
        "> Authorization: Bearer {key}\n> Accept: */*",
        "curl -H 'X-Api-Key: {key}' https://example.invalid",
        'curl -H "Cookie: lang=en; sid={key}" https://example.invalid',
        "Set-Cookie: sid={key}; HttpOnly",
        '{{"Authorization": "Basic {key}"}}',
    ],
    "URL": [
        "postgres://mei:{password}@db.example.invalid/shop",
        "GET https://example.invalid/v1?{name}={value}&page=2",
        "https://example.invalid/maps?q=1&key={key}",
        "Server=db;User Id=mei;Password={password};Encrypt=yes",
    ],
    "command": [
        "mysql -u root -p{password} shop",
        "mysqldump -uroot -p'{password}' shop",
        "curl -s -u 'mei:{password}' https://example.invalid",
        "sshpass -p '{password}' ssh -p 22 mei@box",
        "docker login -u mei -p {password} registry.example.invalid",
        "redis-cli -a {password} ping",
        "deploy --api-key={key} --yes",
        "deploy --password '{password}' --yes",
        "docker run -e {NAME}={value} app",
        '["mysql", "-u", "root", "--password", "{password}"]',
        "echo '{password}' | sudo -S true",
    ],
    "code": [
        '{NAME} = "{value}"',
        "connect(host='db', password='{password}')",
        'const key = process.env.{NAME} || "{value}";',
        "define('{NAME}', '{value}');",
        "CREATE USER mei IDENTIFIED BY '{password}';",
    ],
    "vendor's key": ["Use {vendor} from now on.", "钥匙{vendor}别外传", "ls\n{vendor}\nls"],
}
