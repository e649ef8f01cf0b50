"""Sends each round to an OpenTelemetry collector: one span for it, and one for each step."""

import asyncio
import logging
from collections.abc import Sequence
from typing import NamedTuple

from opentelemetry.trace import set_span_in_context

from jiule.runtime.errors import Unavailable
from jiule.runtime.identity import VERSION
from jiule.runtime.process.logs import Outage
from jiule.runtime.process.service import Service
from jiule.table.round import Round


class Took(NamedTuple):
    step: str
    ended_ns: int
    seconds: float
    late_seconds: float
    """Without the time for which a deal must wait, until its beacon is due."""
    waited_for: str


class Traces:
    """The SDK sends from a thread, and drops spans when the collector is away."""

    def __init__(self, service: Service) -> None:
        # These are slow to load, and most installations never need them.
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExportResult

        about = {"service.name": "jiule-table", "service.version": VERSION}
        provider = TracerProvider(resource=Resource.create(about), shutdown_on_exit=False)
        outage = Outage(service.log, "trace collector")

        class Exporter(OTLPSpanExporter):
            def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
                if (result := super().export(spans)) is SpanExportResult.SUCCESS:
                    outage.ended()
                else:
                    outage.failed(Unavailable("it takes no spans, so they are dropped"))
                return result

        def is_news(_: logging.LogRecord) -> bool:
            return not outage.ongoing

        # The exporter logs why each try failed, which is worth reading only the first time.
        (its_log := logging.getLogger(OTLPSpanExporter.__module__)).addFilter(is_news)
        service.stack.callback(its_log.removeFilter, is_news)
        exporter = Exporter(service.settings.tracing.endpoint, timeout=2)
        provider.add_span_processor(BatchSpanProcessor(exporter))
        service.stack.push_async_callback(asyncio.to_thread, provider.shutdown)
        self._tracer = provider.get_tracer("jiule")

    def send(self, round_id: str, round: Round, steps: Sequence[Took]) -> None:
        starts = [one.ended_ns - int(one.seconds * 1e9) for one in steps]
        about: dict[str, str | int] = {"jiule.round_id": round_id, "jiule.room": round.room.id}
        about["jiule.bets"] = round.bets.bet_count if round.bets else 0
        whole = self._tracer.start_span("round", attributes=about, start_time=min(starts))
        for one, start_ns in zip(steps, starts, strict=True):
            self._tracer.start_span(
                one.step,
                set_span_in_context(whole),
                attributes={"jiule.waited_for": one.waited_for},
                start_time=start_ns,
            ).end(one.ended_ns)
        whole.end(steps[-1].ended_ns)
