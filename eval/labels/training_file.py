"""Joins the sentence labels to their text, as a file for `peranssumm train embedded --data`.

python eval/labels/training_file.py DATA_DIRECTORY > marked.jsonl
"""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PERSPECTIVES = {"I": "INFORMATION", "C": "CAUSE", "S": "SUGGESTION", "E": "EXPERIENCE", "Q": "QUESTION"}
MARKS = {"<": "needs_previous", ">": "needs_next", "^": "needs_thread", "A": "aside", "!": "warning", "*": "key"}
# One written thread in this many is set aside to choose thresholds on.
WRITTEN_DEV = 10
# These name the written files. Those that teach what real threads seldom show are listed twice.
WRITTEN = ("answers", "answers", "threads", "threads", "sides", "points", "points")
CORPORA = {
    "reddit": ["unlabelled/reddit.jsonl"],
    "yahoo": ["unlabelled/yahoo.jsonl"],
    "puma": ["puma/train.json", "puma/train_more.json"],
}
ARGUMENTS = 1_500
_DENIAL = re.compile(
    r"^(?:cut|reduce|limit|lower|decrease|delay|ignore|remove|eliminate|pause|hold|drop)\b"
    r"|\b(?:no|not|never|nothing|cannot|\w+n't|avoid|stop|skip|quit|beware|less|fewer|useless|ineffective|failed|fails"
    r"|unnecessary|unlikely|unsafe|unreliable|inaccurate|unproven|dangerous|risky|harmful|bad|myth|scam|waste|worse"
    r"|worsens|worsened|overrated|rarely)\b"
)

Record = dict[str, Any]


def json_lines(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@cache
def _codes() -> dict[str, str]:
    lines = (line.split(": ", 1) for line in (HERE / "codes.txt").read_text("utf-8").splitlines())
    return {gist: code for code, gists in lines for gist in gists.split("; ")}


def _denies(gist: str) -> bool:
    """Gists are in plain, set words, so those tell a denial where a forum's would not. "Do not stop" is none."""
    return len(_DENIAL.findall(gist)) % 2 == 1


def marked_sentence(answer: int, start: int, end: int, marks: str, gist: str) -> Record:
    gists = [each.strip() for each in gist.split(";") if each.strip()]
    stances = set(map(_denies, gists))
    return {
        "answer": answer,
        "start": start,
        "end": end,
        "perspectives": [PERSPECTIVES[letter] for letter in marks if letter in PERSPECTIVES],
        "marks": [MARKS[letter] for letter in marks if letter in MARKS],
        "gists": gists,
        "codes": [_codes().get(each, each) for each in gists],
        "denies": stances.pop() if len(stances) == 1 else None,
    }


def _corpus(path: Path) -> list[Record]:
    """The threads, without any gold labels."""
    if path.suffix == ".jsonl":
        return json_lines(path)
    return [{key: each[key] for key in ("uri", "question", "answers")} for each in json.loads(path.read_text("utf-8"))]


def forum_threads(data: Path, split: str) -> Iterator[Record]:
    """The threads of `split`, which is train, dev or test."""
    threads = {
        (name, str(each["uri"])): each
        for name, files in CORPORA.items()
        for file in files
        for each in _corpus(data / file)
    }
    for labels in json_lines(HERE / "sentences.jsonl"):
        if labels["split"] == split:
            sentences = [marked_sentence(*each) for each in labels["sentences"]]
            yield threads[labels["source"], labels["uri"]] | {
                "marked_sentences": sentences,
                "disagree": labels["disagree"],
            }


def written_threads(split: str, name: str) -> list[Record]:
    threads: list[Record] = []
    for path in sorted(HERE.glob(f"written/{name}-*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("# "):
                threads.append({"uri": f"w{len(threads)}", "question": line[2:], "answers": [], "marked_sentences": []})
            elif line == "--":
                threads[-1]["answers"].append("")
            elif name in ("sides", "points"):  # Each line of these is a whole answer.
                threads[-1]["answers"].append("")
                _add_written_sentence(threads[-1], line[2:] if name == "sides" else line)
            else:
                _add_written_sentence(threads[-1], line)
    return [each for number, each in enumerate(threads) if (split == "dev") == (number % WRITTEN_DEV == 0)]


def _add_written_sentence(thread: Record, line: str) -> None:
    labels, _, text = line.partition(" | ")
    marks, _, gist = labels.partition(" ")
    text, answers = text.replace("\\n", "\n"), thread["answers"]
    answers[-1] += text if not answers[-1] or text.startswith("\n") else f" {text}"
    end = len(answers[-1])
    thread["marked_sentences"].append(marked_sentence(len(answers) - 1, end - len(text.lstrip()), end, marks, gist))


def arguments(data: Path) -> Iterator[Record]:
    """ArgKP's key points are gists on subjects far from health, which keeps the embedding general."""
    rows = [each for each in json_lines(data / "points" / "argkp_train.jsonl") if each["key_points"]]
    for row in rows[:: len(rows) // ARGUMENTS]:
        sentence = marked_sentence(0, 0, len(row["text"]), "", ";".join(row["key_points"]).lower()) | {"denies": None}
        yield {"question": "", "answers": [row["text"]], "marked_sentences": [sentence]}


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    for record in (
        # PUMA's annotators have their own habits, such as seldom marking a cause. Other forums need not follow them.
        *(each | {"as_spans": "community" in each} for each in forum_threads(directory, "train")),
        *(each | {"as_spans": True} for name in WRITTEN for each in written_threads("train", name)),
        *arguments(directory),
    ):
        print(json.dumps(record))
