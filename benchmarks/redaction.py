"""What redaction misses and what it wrongly hides, and how its time grows.

Missed: seeded secrets (`tests/support/planted_secrets.py`) in each syntax, plain and within one and two levels of JSON.
One counts as missed if any four of its characters in a row are left. Wrongly hidden: the corpus's logs and the source
of Python's standard library hold no real secret, so everything that is hidden there counts. The peer is detect-secrets
with all of its detectors, which is credited with a secret if it reports the whole of it.

`redaction_snippets.json` holds forms that the rules were not written for. A model wrote them without seeing the rules.
Once a rule is written for one of them, they need replacing.
"""

import json
import random
import sysconfig
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CORPUS, Row
from seehear.replay.conversation import Conversation
from seehear.text.redaction import MARK, hide_secrets, redact
from tests.support.planted_secrets import (
    WORDS,
    PlantedSecret,
    as_tool_arguments,
    is_leaked,
    make_key,
    make_password,
    out_of_tool_arguments,
    plant_secrets,
)

SEED = 2027
ROUNDS = 40
HARD_TEXTS = (
    "password=",
    'token="',
    "eyJ",
    "://a:",
    "mysql -p",
    "<key>",
    "\\",
    "-----BEGIN PRIVATE KEY-----",
    "password ",
    "password,a\n--\n",
    "login(a,",
    "密码",
    "fill('password'",
    "a:5432:",
)


def run(repeats: int) -> Iterator[Row]:
    yield from count_misses()
    yield from try_unseen_forms()
    logs = sorted((CORPUS / "agent_logs").glob("*/**/*.jsonl*"))
    items = [item for log in logs for item in Conversation(log).scan()]
    yield count_wrongly_hidden("the corpus's logs", [text for item in items for text in (item.text, item.reasoning)])
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    yield count_wrongly_hidden("Python's standard library", [path.read_text(encoding="utf-8") for path in sources])
    growth = max(cpu_seconds(text, 400_000) / cpu_seconds(text, 100_000) for text in HARD_TEXTS)
    yield Row("Four times as much of the worst text", f"{growth:.1f}× the CPU time")


def count_misses() -> Iterator[Row]:
    generator = random.Random(SEED)
    planted: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    missed_by_peer: Counter[str] = Counter()
    for case in (case for _ in range(ROUNDS) for case in plant_secrets(generator)):
        for depth in range(3):
            text = as_tool_arguments(case.text, depth)
            left = out_of_tool_arguments(hide_secrets(text), depth).replace(MARK, "\0")
            planted[case.kind] += 1
            missed[case.kind] += is_leaked(case, left)
            missed_by_peer[case.kind] += not any(case.secret in found for found in scan_with_peer(text))
    for kind, count in planted.items():
        yield Row(f"Missed of {count:,}: {kind}", f"{missed[kind]:,}", f"detect-secrets {missed_by_peer[kind]:,}")
    yield Row(f"Missed of all {planted.total():,}", f"{missed.total():,}", f"detect-secrets {missed_by_peer.total():,}")


def try_unseen_forms() -> Iterator[Row]:
    """Put six values into each snippet. Half of the passwords are a word and a number, as people choose them."""
    snippets = json.loads(Path(__file__).with_name("redaction_snippets.json").read_bytes())
    generator = random.Random(SEED)
    cases = []
    for snippet in snippets["secret"]:
        for number in range(6):
            chosen = f"{generator.choice(WORDS)}{generator.randint(10, 2030)}{generator.choice(['', '!', '@'])}"
            password = chosen if number % 2 else make_password(generator)
            secret = password if "<<PASSWORD>>" in snippet else make_key(generator)
            cases.append(
                PlantedSecret("", snippet.replace("<<PASSWORD>>", secret).replace("<<TOKEN>>", secret), secret)
            )
    missed = sum(is_leaked(case, redact(case.text).text.replace(MARK, "\0")) for case in cases)
    by_peer = sum(not any(case.secret in found for found in scan_with_peer(case.text)) for case in cases)
    yield Row(f"Missed of {len(cases)} in unseen forms", str(missed), f"detect-secrets {by_peer}")
    harmless = snippets["harmless"]
    wrong = sum(redact(text).secrets > 0 for text in harmless)
    yield Row(f"Harmless snippets with something hidden, of {len(harmless)}", str(wrong))


def scan_with_peer(text: str) -> list[str]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors = [detector() for detector in get_mapping_from_secret_type_to_class().values()]
    return [found for line in text.splitlines() for detector in detectors for found in detector.analyze_string(line)]


def count_wrongly_hidden(label: str, texts: list[str]) -> Row:
    began = time.process_time()
    hidden = sum(redact(text).secrets for text in texts)
    megabytes = sum(map(len, texts)) / 1e6
    speed = f"{megabytes / (time.process_time() - began):.1f} MB a CPU second"
    return Row(f"Wrongly hidden in {megabytes:.1f} MB of {label}", f"{hidden:,}", result=speed)


def cpu_seconds(unit: str, length: int) -> float:
    began = time.process_time()
    hide_secrets(unit * (length // len(unit)))
    return time.process_time() - began
