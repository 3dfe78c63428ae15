"""Label Studio: tasks that hold our spans as pre-annotations, and its JSON export read back as results."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from peranssumm.errors import RecordError
from peranssumm.formats.output import replacing
from peranssumm.records import Result

# Its versions count these in different ways, which shifts every later offset. The task's `answers` keep them.
_MISCOUNTED = re.compile("[\r\U00010000-\U0010ffff]")


def write_tasks(results: Iterable[Result], names: Sequence[str], path: Path) -> Path:
    """Returns the path of the labelling interface, which is written beside the tasks."""
    with replacing(path) as stream:
        stream.write(b"[")
        for number, result in enumerate(results):
            stream.write(b",\n" * bool(number) + json.dumps(_task(result, names)).encode())
        stream.write(b"]\n")
    labels = "".join(f'    <Label value="{name}"/>\n' for name in names)
    boxes = "".join(
        f'  <Header value="{name}" size="5"/>\n'
        f'  <TextArea name="{name}" toName="text" rows="2" editable="true" maxSubmissions="1"/>\n'
        for name in names
    )
    interface = (
        '<View>\n  <Header value="$question"/>\n'
        f'  <Labels name="label" toName="text">\n{labels}  </Labels>\n'
        f'  <View style="white-space: pre-wrap"><Text name="text" value="$text"/></View>\n{boxes}</View>\n'
    )
    beside = path.with_name(path.name + ".interface")
    with replacing(beside) as stream:
        stream.write(interface.encode())
    return beside


def is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), Mapping) and "answers" not in record


def awaits_review(value: Any) -> bool:
    return isinstance(value, Mapping) and is_task(value) and not _submitted(value)


def as_result(task: Mapping[str, Any]) -> dict[str, Any]:
    """From the task's latest annotation. A region that runs over several answers becomes a span in each."""
    thread = {key: value for key, value in task["data"].items() if key != "text"}
    text, starts = _shown(thread["answers"])
    if task["data"]["text"] != text:
        raise RecordError(
            "the task's text is not its answers' any more. Export the tasks again, and leave their data as it is."
        )
    spans, summaries = [], {}
    for region in max(reversed(_submitted(task)), key=lambda each: each.get("updated_at") or "")["result"]:
        value = region.get("value", {})
        if region["type"] == "textarea":
            summaries[region["from_name"]] = {"text": " ".join(value["text"])}
        for name in value["labels"] if region["type"] == "labels" else ():
            for answer, (at, whole) in enumerate(zip(starts, thread["answers"], strict=True)):
                start, end = max(value["start"] - at, 0), max(value["end"] - at, 0)
                if part := whole[start:end].strip():
                    start = whole.index(part, start)
                    spans.append({"perspective": name, "answer": answer, "start": start, "end": start + len(part)})
    return thread | {"spans": spans, "summaries": summaries}


def _submitted(task: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [
        each for each in task.get("annotations") or () if isinstance(each, Mapping) and not each.get("was_cancelled")
    ]


def _shown(answers: Sequence[str]) -> tuple[str, list[int]]:
    """One text of all the answers, and where each starts in it."""
    blocks = [f"[{index}] {answer}\n\n" for index, answer in enumerate(answers)]
    starts = [end - len(answer) - 2 for end, answer in zip(accumulate(map(len, blocks)), answers, strict=True)]
    return _MISCOUNTED.sub(lambda found: " " if found[0] == "\r" else "□", "".join(blocks)), starts


def _task(result: Result, names: Sequence[str]) -> dict[str, Any]:
    text, starts = _shown(result.answers)
    regions: list[dict[str, Any]] = []
    for span in result.spans or ():
        start, end = starts[span.answer] + span.start, starts[span.answer] + span.end
        value = {"start": start, "end": end, "text": text[start:end], "labels": [span.perspective]}
        regions.append({"from_name": "label", "type": "labels", "value": value, "score": span.score})
    for name, summary in (result.summaries or {}).items():
        if summary.evidence and name in names:
            regions.append({"from_name": name, "type": "textarea", "value": {"text": [summary.text]}})
    prediction = {
        "model_version": result.models.get("spans", "peranssumm"),
        "result": [{"id": f"r{number}", "to_name": "text", **each} for number, each in enumerate(regions)],
    }
    thread = {
        key: value
        for key, value in result.to_dict().items()
        if key in ("uri", "question", "context", "answers", "answer_ids")
    }
    return {"data": thread | {"text": text}, "predictions": [prediction]}
