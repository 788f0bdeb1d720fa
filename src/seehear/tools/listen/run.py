"""One call: the pass over the audio, then the transcript, with an answer on offer all along."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.hosts.attachments import attachment_path
from seehear.operations import ResultBudget, call_text
from seehear.result import Picture, Result
from seehear.sound.checksums import Checksum, hash_in_background
from seehear.sound.evidence import round_plain
from seehear.sound.pipeline import Measurement, make_switch_error, open_feed
from seehear.sound.traces import ChartOptions, Traces
from seehear.sources.resolution import open_source
from seehear.timecode import parse_span
from seehear.tools.listen.data import AudioSourceData, ListenData
from seehear.tools.listen.envelope import Envelope, Report, format_json
from seehear.tools.listen.request import FFT_SIZES, ListenRequest, check_band

if TYPE_CHECKING:
    from seehear.speech.transcript import Transcript

_PENDING = SeehearError(ErrorCode.PENDING, "Not reached yet. Make the same call again.")
# Offering partial answers may take this share of the time.
_OFFERING_SHARE = 0.05
_GAPS_SHOWN = 5
_EARLY_END_SECONDS = 0.5


def answer(request: ListenRequest) -> Result[ListenData]:
    source = open_source(request.path or attachment_path(request.attachment_id or ""), audio_only=True)
    span = parse_span(request.start, request.end, source.info.duration, ("from", "to"))
    audio = open_feed(source, span)
    band = check_band("dsp_band_hz", request.dsp_band_hz, audio.rate)
    shown_hz = check_band("frequency_range_hz", request.frequency_range_hz, audio.rate)
    view = ChartOptions(FFT_SIZES[request.spectral_detail], shown_hz, request.channel_view == "separate")
    measured = [feature for feature in request.features if feature != "transcript"]
    with hash_in_background(source) as checksum:
        return _ListenRun(request, Measurement(source, span, audio, measured, band, view), checksum).run()


@dataclass
class _ListenRun:
    request: ListenRequest
    measurement: Measurement
    checksum: Checksum
    transcript: "Transcript | None" = None
    _next_offer: float = 0.0

    def run(self) -> Result[ListenData]:
        self._offer(now=True)
        self.measurement.run(after_block=self._offer)
        if "transcript" in self.request.features:
            self._offer(now=True)
            with self.measurement.analysis.capture_failure("transcript"):
                self._transcribe()
        if not self.checksum.wait(0.5):
            self._offer(now=True)
            while not self.checksum.wait(1):
                pass
        return self._build_result(final=True)

    def _transcribe(self) -> None:
        settings = current_call().settings
        if not settings.listen_transcript:
            raise make_switch_error("listen_transcript")
        from seehear.speech.pipeline import transcribe

        def show(transcript: "Transcript") -> None:
            self.transcript = transcript if transcript.covered_seconds else None
            self._offer(now=True)

        self.transcript = transcribe(
            self.measurement.source, self.measurement.span, language=settings.language, on_partial=show
        )

    def _offer(self, *, now: bool = False) -> None:
        began = time.monotonic()
        if now or began >= self._next_offer:
            current_call().publish(lambda: self._build_result(final=False))
            self._next_offer = began + (time.monotonic() - began) / _OFFERING_SHARE

    def _build_result(self, *, final: bool) -> Result[ListenData]:
        budget = ResultBudget.for_call()
        pictures = list[Picture]()
        outcomes = {
            feature: self._build_outcome(feature, budget, pictures, final=final) for feature in self.request.features
        }
        flawed = (
            self.measurement.damage
            or self.measurement.source.info.damage
            or (self.transcript and self.transcript.missing)
        )
        data = Envelope(*self._describe_range(), outcomes, final and not flawed, self._write_call).fit(budget)
        return Result(data, format_json(data), pictures if "signal_image" in data["available_features"] else [])

    def _build_outcome(
        self, feature: str, budget: ResultBudget, pictures: list[Picture], *, final: bool
    ) -> Report | SeehearError:
        analysis = self.measurement.analysis
        if feature not in analysis.failures:
            if not (self.transcript if feature == "transcript" else analysis.audio.count):
                return _PENDING
            with analysis.capture_failure(feature):
                report = cache(self._prepare_report(feature, budget, pictures, final=final))
                # A report that breaks, or holds no JSON, must fail here and alone.
                format_json(report(1).values)
                return report
        return analysis.failures[feature]

    def _prepare_report(self, feature: str, budget: ResultBudget, pictures: list[Picture], *, final: bool) -> Report:
        if feature == "transcript" and self.transcript:
            from seehear.tools.listen.speech import prepare_transcript_report

            return prepare_transcript_report(self.transcript, lambda start: self._write_call([feature], start))
        meter = self.measurement.analysis.meters[feature]
        if not isinstance(meter, Traces):
            return meter.report
        from seehear.tools.listen.picture import draw_signal_image

        evidence, picture = draw_signal_image(meter, budget, self.measurement.source.key if final else None)
        budget.try_add_image(picture.width, picture.height)
        pictures.append(picture)
        return lambda _: evidence

    def _describe_range(self) -> tuple[AudioSourceData, dict[str, Any]]:
        measurement = self.measurement
        audio = self.measurement.audio
        span = measurement.span
        info = measurement.source.info
        coverage: dict[str, Any] = {"from": round_plain(span.start, 3), "to": round_plain(self._find_covered_end(), 3)}
        if gaps := measurement.damage:
            coverage["gaps"] = [
                {"from": round_plain(gap.start, 2), "to": round_plain(gap.end, 2)} for gap in gaps[:_GAPS_SHOWN]
            ]
            coverage["remark"] = f"Missing or damaged stretches ({len(gaps)} in all) were measured as silence."
        elif audio.ended and measurement.covered.end < span.end - _EARLY_END_SECONDS:
            coverage["remark"] = "The audio ends here, before the file does."
        if remark := " ".join(filter(None, [coverage.get("remark"), info.damage, info.note])):
            coverage["remark"] = remark
        source: AudioSourceData = {
            "sha256": self.checksum.sha256,
            "format": info.format,
            "sample_rate_hz": audio.rate,
            "channels": audio.channels,
            "duration_seconds": round_plain(info.duration, 3),
        }
        return source, coverage

    def _find_covered_end(self) -> float:
        if self.measurement.audio.count or not self.transcript:
            return self.measurement.covered.end
        return self.transcript.covered[-1].end if self.transcript.provisional else self.measurement.span.end

    def _write_call(self, features: Sequence[str], start: float | None = None) -> str:
        request = self.request
        span = self.measurement.span
        picture = "signal_image" in features
        return call_text(
            request.tool,
            path=self.measurement.source.location if request.path else None,
            attachment_id=request.attachment_id or None,
            features=list(features) if request.tool in ("listen", "audio_dsp") else None,
            from_=start or span.start or None,
            to=request.end,
            dsp_band_hz=request.dsp_band_hz if "band_energy" in features else None,
            spectral_detail=request.spectral_detail if picture else None,
            frequency_range_hz=request.frequency_range_hz if picture else None,
            channel_view=request.channel_view if picture else None,
        )
