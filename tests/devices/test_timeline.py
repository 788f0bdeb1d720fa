"""A simulated device, whose clock drifts and whose blocks arrive late."""

import numpy as np
import pytest

from seehear.devices.messages import SAMPLE_RATE
from seehear.devices.timeline import AudioTimeline, estimate_end

BLOCK, BLOCKS_IN_A_CHUNK = 1200, 10
CHUNK = BLOCK * BLOCKS_IN_A_CHUNK


def offsets(seconds, parts_per_million, lost_chunks=()):
    """How far from its true time a sample of each chunk ends up. Every sample's value is the time when it sounded."""
    random = np.random.default_rng(1)
    period = 1 / (SAMPLE_RATE * (1 + parts_per_million / 1e6))
    timeline = AudioTimeline()
    ramp = (np.arange(CHUNK) * period).astype(np.float32)
    read = 0
    for number in range(int(seconds / period / CHUNK)):
        start = number * CHUNK * period
        # Blocks are up to 40 ms late, and now and then the reader is held up for most of a chunk.
        delays = random.uniform(0.002, 0.04, BLOCKS_IN_A_CHUNK) + 0.15 * (random.random(BLOCKS_IN_A_CHUNK) < 0.02)
        arrivals = np.maximum.accumulate(start + np.arange(1, BLOCKS_IN_A_CHUNK + 1) * BLOCK * period + delays)
        if number not in lost_chunks:
            timeline.add(ramp + np.float32(start), estimate_end([(arrival, BLOCK) for arrival in arrivals]))
        count = round(start * SAMPLE_RATE) - read
        samples = timeline.read(count)
        read += count
        if count and samples[count // 2]:
            yield (read - count // 2) / SAMPLE_RATE - samples[count // 2]


@pytest.mark.parametrize("parts_per_million", [-1000, 100])
def test_audio_stays_within_100_ms_for_an_hour_of_a_drifting_clock(parts_per_million):
    # Uncorrected, these clocks would be 3.6 s and 0.36 s away by the end.
    found = np.abs(list(offsets(3600, parts_per_million)))

    assert len(found) > 14_000
    assert found.max() < 0.1
    assert np.median(found) < 0.03


def test_lost_audio_becomes_silence_and_what_follows_keeps_its_time():
    found = np.abs(list(offsets(20, 0, lost_chunks=range(20, 40))))

    assert len(found) == pytest.approx(59, abs=1)
    assert found.max() < 0.05
