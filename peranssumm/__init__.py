"""Health-forum threads in; verbatim spans and cited summaries, by perspective, out."""

from peranssumm.api import evaluate, extract, summarize
from peranssumm.errors import UsageError
from peranssumm.formats.threads import read_threads
from peranssumm.records import Rejected, Result, Span, Summary, Thread
from peranssumm.schema import Schema, load_schema

__all__ = [
    "Rejected",
    "Result",
    "Schema",
    "Span",
    "Summary",
    "Thread",
    "UsageError",
    "evaluate",
    "extract",
    "load_schema",
    "read_threads",
    "summarize",
]
