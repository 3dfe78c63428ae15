"""What one pass of the encoder says about a thread."""

from dataclasses import dataclass

import numpy as np

from peranssumm.models.onnx.windows import Break, Clause

# The network's output columns: these four, then one block a perspective for each of the three below.
LABELLED, STARTS, ENDS, KEEPS_MARK = range(4)
SHARE, SALIENCE, PRESENCE = range(3)
# Its columns for whole sentences: these marks, then one a perspective.
MARKS = ("needs_previous", "needs_next", "needs_thread", "aside", "warning", "key")
NEEDS_PREVIOUS, NEEDS_NEXT, NEEDS_THREAD, ASIDE, WARNING, KEY = range(len(MARKS))


def block(which: int, perspectives: int) -> slice:
    return slice(4 + which * perspectives, 4 + (which + 1) * perspectives)


def output_columns(perspectives: int) -> int:
    return block(PRESENCE, perspectives).stop


@dataclass(frozen=True, slots=True)
class SentenceReading:
    """This reading has a row for each sentence of an answer. Only a model that learned from marks gives one."""

    of_clause: np.ndarray  # This has the row of each clause's sentence.
    marks: np.ndarray  # These are the probabilities of MARKS.
    perspectives: np.ndarray
    points: np.ndarray  # These embeddings lie close if they make the same point. Token counts scale them.
    themes: np.ndarray  # These do if an analyst would give the sentences one code.
    denials: np.ndarray  # This is the probability that the sentence speaks against its subject.

    @staticmethod
    def from_sums(clauses: list[Clause], tokens: np.ndarray, sums: list[np.ndarray]) -> "SentenceReading":
        """`sums` has each of the network's outputs for sentences, multiplied by their token counts."""
        logits, points, *later = sums
        # A model from release 0.4.0 has no themes, and cannot tell a denial.
        themes, denials = later or (points, np.zeros_like(tokens))
        probabilities = _sigmoid(logits / tokens)
        marks, perspectives = probabilities[:, : len(MARKS)], probabilities[:, len(MARKS) :]
        of_clause = np.cumsum([clause.follows != Break.CLAUSE for clause in clauses], dtype=int) - 1
        return SentenceReading(of_clause, marks, perspectives, points, themes, _sigmoid(denials / tokens)[:, 0])


@dataclass(frozen=True, slots=True)
class AnswerReading:
    """This reading has a row of probabilities for each clause. Those with columns have one for each perspective."""

    clauses: list[Clause]
    inside: np.ndarray  # The clause is in a span of the perspective.
    salience: np.ndarray  # The share of its words that the perspective's summary would use.
    starts: np.ndarray  # A span that covers the clause starts with it.
    ends: np.ndarray  # A span that covers the clause ends with it.
    keeps_mark: np.ndarray  # A span that ends with it includes the closing punctuation.
    vectors: np.ndarray  # Embeddings, scaled by token count so that they add up to a sentence's.
    labels: np.ndarray  # One row for the whole answer: it holds a span of the perspective.
    sentences: SentenceReading | None = None

    @staticmethod
    def from_logits(
        clauses: list[Clause], logits: np.ndarray, vectors: np.ndarray, sentences: SentenceReading | None
    ) -> "AnswerReading":
        count = (logits.shape[1] - 4) // 3
        odds = np.exp(np.clip(logits.astype(np.float64), -30, 30))
        probability = odds / (1 + odds)
        presence = (odds[:, block(SHARE, count)] * odds[:, block(PRESENCE, count)]).sum(0)
        return AnswerReading(
            clauses,
            inside=probability[:, [LABELLED]] * probability[:, block(SHARE, count)],
            salience=probability[:, block(SALIENCE, count)],
            starts=probability[:, STARTS],
            ends=probability[:, ENDS],
            keeps_mark=probability[:, KEEPS_MARK],
            vectors=vectors,
            labels=presence / (1 + presence),
            sentences=sentences,
        )


Reading = list[AnswerReading]


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
