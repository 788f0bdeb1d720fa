"""One call: the pass over the sound, then the transcript, with an answer on offer all along."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.hosts.attachments import attachment_path
from seehear.operations import ResultBudget, call_text
from seehear.result import Picture, Result
from seehear.sound.checksums import Checksum, hashing
from seehear.sound.evidence import rounded
from seehear.sound.pipeline import Measurement, sound_of, switched_off
from seehear.sound.traces import Traces, View
from seehear.sources.resolution import open_source
from seehear.timecode import parse_span
from seehear.tools.listen.envelope import Envelope, Report, as_text
from seehear.tools.listen.request import FFT_SIZES, ListenRequest, checked_band

if TYPE_CHECKING:
    from seehear.speech.transcript import Transcript

_PENDING = SeehearError("pending", "Not reached yet. Make the same call again.")
# The server adds a line about its progress to a partial answer.
_PROGRESS_LINE = " " * 240
# Offering partial answers may take this share of the time.
_OFFERING_SHARE = 0.05
_GAPS_SHOWN = 5
_EARLY_END_SECONDS = 0.5


def answer(request: ListenRequest) -> Result:
    source = open_source(request.path or attachment_path(request.attachment_id or ""), audio_only=True)
    span = parse_span(request.start, request.end, source.info.duration, ("from", "to"))
    sound = sound_of(source, span)
    band = checked_band("dsp_band_hz", request.dsp_band_hz, sound.rate)
    shown_hz = checked_band("frequency_range_hz", request.frequency_range_hz, sound.rate)
    view = View(FFT_SIZES[request.spectral_detail], shown_hz, request.channel_view == "separate")
    measured = [feature for feature in request.features if feature != "transcript"]
    with hashing(source.path) as checksum:
        return _ListenRun(request, Measurement(source, span, sound, measured, band, view), checksum).run()


@dataclass
class _ListenRun:
    request: ListenRequest
    measurement: Measurement
    checksum: Checksum
    transcript: "Transcript | None" = None
    _next_offer: float = 0.0

    def run(self) -> Result:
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
        return self._result(final=True)

    def _transcribe(self) -> None:
        settings = current_call().settings
        if not settings.listen_transcript:
            raise switched_off("listen_transcript")
        from seehear.speech.pipeline import transcribe
        from seehear.speech.pipeline.endpoint_transcripts import transcribe_remotely

        def show(transcript: "Transcript") -> None:
            self.transcript = transcript if transcript.covered_seconds else None
            self._offer(now=True)

        back_end = transcribe_remotely if settings.asr_base_url else transcribe
        self.transcript = back_end(
            self.measurement.source, self.measurement.span, language=settings.language, on_partial=show
        )

    def _offer(self, *, now: bool = False) -> None:
        began = time.monotonic()
        if now or began >= self._next_offer:
            current_call().publish(lambda: self._result(final=False))
            self._next_offer = began + (time.monotonic() - began) / _OFFERING_SHARE

    def _result(self, *, final: bool) -> Result:
        budget, pictures = ResultBudget.for_call(), list[Picture]()
        if not final:
            budget.reserve(_PROGRESS_LINE)
        outcomes = {feature: self._outcome(feature, budget, pictures, final=final) for feature in self.request.features}
        flawed = self.measurement.damage or (self.transcript and self.transcript.missing)
        data = Envelope(self._head(), outcomes, final and not flawed, self._call_for).fitted(budget)
        return Result(data, as_text(data), pictures if "signal_image" in data["available_features"] else [])

    def _outcome(
        self, feature: str, budget: ResultBudget, pictures: list[Picture], *, final: bool
    ) -> Report | SeehearError:
        analysis = self.measurement.analysis
        if feature not in analysis.failures:
            if not (self.transcript if feature == "transcript" else analysis.sound.count):
                return _PENDING
            with analysis.capture_failure(feature):
                report = cache(self._report(feature, budget, pictures, final=final))
                # A report that breaks, or holds no JSON, must fail here and alone.
                as_text(report(1).values)
                return report
        return analysis.failures[feature]

    def _report(self, feature: str, budget: ResultBudget, pictures: list[Picture], *, final: bool) -> Report:
        if feature == "transcript" and self.transcript:
            from seehear.tools.listen.speech import transcript_report

            return transcript_report(self.transcript, lambda start: self._call_for([feature], start))
        meter = self.measurement.analysis.meters[feature]
        if not isinstance(meter, Traces):
            return meter.report
        from seehear.tools.listen.picture import signal_image

        evidence, picture = signal_image(meter, budget, self.measurement.source.key if final else None)
        budget.try_add_image(picture.width, picture.height)
        pictures.append(picture)
        return lambda _: evidence

    def _head(self) -> dict[str, Any]:
        measurement, sound = self.measurement, self.measurement.sound
        span, info = measurement.span, measurement.source.info
        coverage: dict[str, Any] = {"from": rounded(span.start, 3), "to": rounded(self._covered_end(), 3)}
        if gaps := measurement.damage:
            coverage["gaps"] = [
                {"from": rounded(gap.start, 2), "to": rounded(gap.end, 2)} for gap in gaps[:_GAPS_SHOWN]
            ]
            coverage["remark"] = f"Missing or damaged stretches ({len(gaps)} in all) were measured as silence."
        elif sound.ended and measurement.covered.end < span.end - _EARLY_END_SECONDS:
            coverage["remark"] = "The sound ends here, before the file does."
        source = {
            "sha256": self.checksum.sha256,
            "format": info.format,
            "sample_rate_hz": sound.rate,
            "channels": sound.channels,
            "duration_seconds": rounded(info.duration, 3),
        }
        return {"source": source, "coverage": coverage}

    def _covered_end(self) -> float:
        if self.measurement.sound.count or not self.transcript:
            return self.measurement.covered.end
        return self.transcript.covered[-1].end if self.transcript.provisional else self.measurement.span.end

    def _call_for(self, features: Sequence[str], start: float | None = None) -> str:
        request, span = self.request, self.measurement.span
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
