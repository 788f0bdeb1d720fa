import random

import pytest

from seehear import SeehearError
from tests.support.logs import jsonl, saved
from tests.support.mutations import mutate_json, mutate_text
from tests.support.sample_logs import SAMPLE_LOGS, use_log


@pytest.mark.parametrize("agent", SAMPLE_LOGS)
@pytest.mark.slow
def test_a_log_with_any_damage_is_refused_or_reads_the_same_as_its_pack(agent, tmp_path):
    generator = random.Random(agent)
    refusals = []
    for number in range(30):
        content = jsonl(mutate_json(generator, SAMPLE_LOGS[agent]))
        log = saved(tmp_path / f"{number}.jsonl", mutate_text(generator, content) if number % 3 == 0 else content)
        try:
            from_log, from_pack = use_log(log, tmp_path)
        except SeehearError as error:
            refusals.append(error.code)
        else:
            assert from_log == from_pack
    assert len(refusals) < 10
    assert set(refusals) <= {"unknown_log", "no_prompts", "empty_file"}
