"""Writes the pair model's training and validation files, from public corpora and our model-written labels."""

import json
import random
import zlib
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from pathlib import Path
from typing import Any, NamedTuple

from edits import WRITTEN, edited, evidence_removed, framed, joined, phrase_added
from harness import SCHEMA, parser, puma
from patterns import branches, conditions, moved_amounts, terms

from peranssumm.checking.claims import claim_of, summary_sentences
from peranssumm.checking.passages import Passages
from peranssumm.records import Thread
from peranssumm.text.facts import negations
from peranssumm.text.words import content_stems

SUPPORTED, CONTRADICTED, UNRELATED = "supported", "contradicted", "unrelated"
NOT_SUPPORTED, NOT_CONTRADICTED = [CONTRADICTED, UNRELATED], [SUPPORTED, UNRELATED]
_MARKS = {"S": SUPPORTED, "C": CONTRADICTED, "U": UNRELATED}
_NLI = {"entailment": SUPPORTED, "contradiction": CONTRADICTED, "neutral": UNRELATED}


class Row(NamedTuple):
    group: str  # The rows of a group are all trained on, or all set aside.
    passage: str
    sentence: str
    label: str | list[str]


class Block(NamedTuple):
    passage: str
    sentences: list[tuple[str, str]]


def set_aside(group: str) -> bool:
    return zlib.crc32(group.encode()) % 12 == 0


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def some(rows: Sequence[Any], count: int, chance: random.Random) -> list[Any]:
    return chance.sample(rows, min(count, len(rows)))


def overlap(sentence: str, passage: str) -> float:
    stems = set(content_stems(sentence))
    return len(stems & set(content_stems(passage))) / max(len(stems), 1)


def blocks() -> list[Block]:
    texts = [text for path in sorted(WRITTEN.glob("pairs-*.txt")) for text in path.read_text().strip().split("\n\n")]
    parsed = [text.strip().splitlines() for text in texts]
    return [Block(first[2:], [(line[2:], _MARKS[line[0]]) for line in rest]) for first, *rest in parsed]


def written(data: Path, chance: random.Random) -> Iterator[Row]:
    """Each pair as it stands; and most once more: among other passages, joined to a true sentence, or attributed."""
    everything = blocks()
    trained = [block for block in everything if not set_aside(block.passage)]
    for block in everything:
        yield from (Row(block.passage, block.passage, *each) for each in block.sentences)
        for sentence, label in some(block.sentences, 4, chance):
            other = chance.choice(trained)
            passages = " ".join(chance.sample([block.passage, other.passage], 2))
            true = [text for text, mark in other.sentences if mark == SUPPORTED and text[-1] != "?"]
            draw = chance.random()
            if sentence.endswith("?") or not true or draw < 0.2:
                yield Row(block.passage, passages, sentence, label)
            elif draw < 0.45:
                yield Row(block.passage, passages, joined(*chance.sample([sentence, true[0]], 2), chance), label)
            else:
                yield Row(block.passage, block.passage, framed(sentence, chance), label)
        if true := [text for text, mark in block.sentences if mark == SUPPORTED and text[-1] != "?"]:
            yield Row(block.passage, block.passage, *edited(chance.choice(true), block.passage, chance))
            if chance.random() < 0.5:
                others = [text for each in some(trained, 3, chance) for text, _ in each.sentences]
                longer = phrase_added(chance.choice(true), block.passage, others, chance)
                yield Row(block.passage, block.passage, longer, UNRELATED)
            if shorter := evidence_removed(longest := max(true, key=len), block.passage, chance):
                yield Row(block.passage, shorter, longest, UNRELATED)
        if chance.random() < 0.2:
            yield Row(block.passage, block.passage, chance.choice(chance.choice(trained).sentences)[0], UNRELATED)
    for sentence in (WRITTEN / "chatter.txt").read_text().splitlines():
        yield from (Row(sentence, block.passage, sentence, UNRELATED) for block in some(trained, 4, chance))
    yield from (Row(made[0], *made) for made in (*conditions(chance), *branches(chance), *moved_amounts(chance)))
    yield from (Row("terms", *made) for made in terms(chance))


def sides(data: Path, chance: random.Random) -> Iterator[Row]:
    """The two sides of a question contradict each other. Another remedy contradicts neither."""
    for path in sorted(WRITTEN.glob("sides-*.txt")):
        for block in path.read_text().strip().split("\n\n"):
            heading, *rest = block.strip().splitlines()
            question = heading.removeprefix("# ")
            said = [(line[0], *line.split(" ", 2)[2].split(" | ", 1)) for line in rest]
            pro, con, aside = ([text for own, _, text in said if own == side] for side in "+-o")
            gists = {side: gist for side, gist, _ in said}
            for pairs, count, label in (
                ([*product(pro, con), *product(con, pro)], 5, CONTRADICTED),
                ([*permutations(pro, 2), *permutations(con, 2)], 2, NOT_CONTRADICTED),
                ([*product(aside, pro + con), *product(pro + con, aside), *combinations(aside, 2)], 5, UNRELATED),
            ):
                for first, second in some(pairs, count, chance):
                    yield Row(question, f"{question} {first}" if chance.random() < 0.4 else first, second, label)
            for side, gist, text in some([each for each in said if each[0] != "o"], 2, chance):
                yield Row(question, f"{question} {text}", gist, SUPPORTED)
                yield Row(question, f"{question} {text}", gists["-" if side == "+" else "+"], CONTRADICTED)


def premise(passages: Passages, sentence: str, among: Sequence[int] | None = None) -> str:
    return passages.premise(passages.with_context(passages.cover(sentence, among) or [0]))


def sentence_id(sentence: str) -> str:
    return f"{zlib.crc32(sentence.encode()):08x}"


def summaries(data: Path, chance: random.Random) -> Iterator[Row]:
    """Summaries embellish, so an unlabelled sentence counts as supported only if its passages have nearly its words."""
    records = {record.uri: record for part in ("train", "train_more") for record in puma(data, part)}
    texts = [(uri, name, text) for uri, record in records.items() for name, text in record.summaries.items()]
    for row in lines(data / "puma/candidates_train.jsonl"):
        texts += [(*row["id"].split("/"), text) for text in row["candidates"]]
    said = dict.fromkeys(
        (uri, claim_of(sentence, SCHEMA.perspective(name)))
        for uri, name, text in texts
        if uri in records
        for sentence in summary_sentences(text)
    )
    labels = {row["uri"]: row["sentences"] for row in lines(Path(__file__).parent / "summary_sentences.jsonl")}
    passages = {uri: passages_of(record.thread) for uri, record in records.items()}
    labelled, close = [], []
    for uri, sentence in (each for each in said if 15 < len(each[1]) < 260):
        passage = premise(passages[uri], sentence)
        if mark := labels.get(uri, {}).get(sentence_id(sentence)):
            labelled.append(Row(uri, passage, sentence, _MARKS[mark]))
        elif overlap(sentence, passage) >= 0.85:
            close.append(Row(uri, passage, sentence, SUPPORTED))
    for row in labelled + some(close, 400, chance):
        yield row
        if row.label != SUPPORTED:
            continue
        if (draw := chance.random()) < 0.25:
            yield Row(row.group, row.passage, *edited(row.sentence, row.passage, chance))
        elif draw < 0.8 and (shorter := evidence_removed(row.sentence, row.passage, chance)):
            yield Row(row.group, shorter, row.sentence, UNRELATED)


def passages_of(thread: Thread) -> Passages:
    return Passages((thread.question, thread.context, *thread.answers), thread.question)


def reports(data: Path, chance: random.Random) -> Iterator[Row]:
    """An impression sums its findings up, often in other words. A long one with few of theirs adds something.

    Another patient's finding is not supported if this patient's findings and impression both lack it.
    """
    impressions = {row["source"]: row["reference"] for row in lines(data / "openi/train.jsonl")}
    said = [(source, claim_of(text)) for source, whole in impressions.items() for text in summary_sentences(whole)]
    said = [(source, text) for source, text in said if len(text) > 8]
    normal = [row for row in said if row[1].lower().startswith(("no ", "negative", "normal", "clear", "unremark"))]
    abnormal = [
        (source, text)
        for source, text in said
        if (source, text) not in normal
        and (overlap(text, source) >= 0.4 or (len(text.split()) <= 7 and "recommend" not in text.lower()))
    ]
    findings = [text for _, text in abnormal if not negations(text) and "normal" not in text and "clear" not in text]
    for source, sentence in some(normal, 400, chance) + some(abnormal, 900, chance):
        passage = premise(Passages([source]), sentence)
        yield Row(source, passage, sentence, SUPPORTED)
        if overlap(sentence, source) >= 0.7 and (false := edited(sentence, passage, chance))[1] == CONTRADICTED:
            yield Row(source, passage, *false)
        elif not overlap(other := chance.choice(findings), impressions[source]) and overlap(other, source) < 0.5:
            yield Row(source, passage, other, NOT_SUPPORTED)


def questions(data: Path, chance: random.Random) -> Iterator[Row]:
    rows = lines(data / "meqsum/train.jsonl")
    for row in rows:
        passages, sentence = Passages([row["source"]]), summary_sentences(row["reference"])[0]
        yield Row(row["source"], premise(passages, sentence), sentence, SUPPORTED)
        other = summary_sentences(chance.choice(rows)["reference"])[0]
        if chance.random() < 0.4 and overlap(other, row["source"]) < 0.4:
            yield Row(row["source"], premise(passages, other), other, UNRELATED)


def forum_sentences(data: Path, chance: random.Random) -> Iterator[Row]:
    """Sentences of different answers agree if they have one gist. Two different tips are merely unrelated."""
    threads = {row["uri"]: row for name in ("reddit", "yahoo") for row in lines(data / f"unlabelled/{name}.jsonl")}
    same, different, gists, alone = [], [], [], []
    for labels in lines(Path(__file__).parent / "sentences.jsonl"):
        if labels["split"] != "train":
            continue
        uri, marked = labels["uri"], labels["sentences"]
        texts = [" ".join(threads[uri]["answers"][answer][start:end].split()) for answer, start, end, *_ in marked]
        points = [index for index, each in enumerate(marked) if each[4] and 15 < len(texts[index]) < 220]
        disputed = {marked[index][0] for pair in labels["disagree"] for index in pair}
        for first, second in labels["disagree"]:
            if min(len(texts[first]), len(texts[second])) > 20:
                yield Row(uri, texts[first], texts[second], CONTRADICTED)
                yield Row(uri, texts[second], texts[first], CONTRADICTED)
        for pair in combinations(points, 2):
            short, long = sorted(pair, key=lambda index: len(texts[index]))
            if marked[short][0] == marked[long][0]:
                continue
            if marked[short][4] == marked[long][4]:
                label = SUPPORTED if len(texts[short]) < 70 else NOT_CONTRADICTED
                same.append(Row(uri, texts[long], texts[short], label))
            elif overlap(marked[short][4], marked[long][4]) < 0.5 and not disputed >= {marked[i][0] for i in pair}:
                different.append(Row(uri, *chance.sample([texts[short], texts[long]], 2), UNRELATED))
        for index in points:
            gists.append(Row(uri, texts[index], chance.choice(marked[index][4].split(";")).strip(), SUPPORTED))
            alone.append((uri, texts[index]))
    yield from some(same, 900, chance) + some(different, 1500, chance)
    yield from some([row for row in gists if overlap(row.sentence, row.passage) >= 0.3], 700, chance)
    for uri, text in some(alone, 1300, chance):
        if chance.random() < 0.7 and (shorter := evidence_removed(text, text, chance)):
            yield Row(uri, shorter, framed(text, chance), UNRELATED)
        else:
            yield Row(uri, text, *edited(text, text, chance))
        if chance.random() < 0.5:
            yield Row(uri, text, framed(text, chance), SUPPORTED)


def edited_summaries(data: Path, chance: random.Random) -> Iterator[Row]:
    """A false summary teaches only where one of its sentences is in no true summary."""
    rows = lines(data / "entailment/summedits.jsonl")
    true = {(row["source"], text) for row in rows if row["supported"] for text in summary_sentences(row["summary"])}
    new = [{(row["source"], text) for text in summary_sentences(row["summary"])} - true for row in rows]
    false = {pair for pairs in new if len(pairs) == 1 for pair in pairs}
    for pairs, label in ((true, SUPPORTED), (false, NOT_SUPPORTED)):
        for source, sentence in some(sorted(pairs), 400, chance):
            yield Row(source, premise(Passages([source]), sentence), sentence, label)


def general(data: Path, chance: random.Random) -> Iterator[Row]:
    for name, count in (("edited_snli", 900), ("monli", 100)):
        for row in some(lines(data / f"entailment/{name}.jsonl"), count, chance):
            yield Row(row["premise"], row["premise"], row["hypothesis"], _NLI[row["label"]])


SOURCES = {
    written: "Model-written pairs in the language of forums and clinical notes, in `eval/labels/written/`.",
    sides: "Model-written forum sentences that take sides, in `eval/labels/written/`.",
    summaries: "Training threads and summaries of PUMA (Naik, Chandakacherla, Yadav and Akhtar, 2024), from Yahoo! "
    "Answers L6, with four language models' summaries of them. PUMA is for research use, and so is this model.",
    reports: "Training reports of Open-i (Demner-Fushman et al., 2016).",
    questions: "Training questions of MeQSum (Ben Abacha and Demner-Fushman, 2019), CC BY 4.0.",
    forum_sentences: "Model-labelled sentences of Yahoo! Answers L6 and of Reddit threads, for research use.",
    edited_summaries: "SummEdits (Laban et al., 2023), Apache-2.0.",
    general: "Edited SNLI (Kaushik et al., 2020), Apache-2.0, and MoNLI (Geiger et al., 2020).",
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="the directory for train.jsonl and valid.jsonl")
    given = arguments.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with (given.out / "train.jsonl").open("w") as train, (given.out / "valid.jsonl").open("w") as valid:
        for source, credit in SOURCES.items():
            for row in source(given.data, random.Random(0)):
                record = {"passage": row.passage, "sentence": row.sentence, "label": row.label, "credit": credit}
                print(json.dumps(record), file=valid if set_aside(row.group) else train)


if __name__ == "__main__":
    main()
