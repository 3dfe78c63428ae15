"""What people would otherwise run for the same job. Each takes records, and loads its model once."""

from functools import cache
from statistics import fmean
from typing import Any

from literal_reranker import literal_choice

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # The embedded model's base.

Records = list[dict[str, Any]]


@cache
def _tagger(name: str) -> Any:
    import transformers

    model = transformers.AutoModelForTokenClassification.from_pretrained(name, num_labels=11)
    return transformers.pipeline(
        "token-classification", model, tokenizer=name, device="cpu", aggregation_strategy="simple", stride=64
    )


def tag(threads: Records, model: str = ENCODER) -> Any:
    """An fp32 transformers pipeline, at its best: in batches of 16, sorted by length."""
    texts = [f"{each['question']} [SEP] {answer}" for each in threads for answer in each["answers"]]
    return _tagger(model)(sorted(texts, key=len), batch_size=16)


@cache
def _sentence_encoder(name: str) -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, model_kwargs={"dtype": torch.float32})


def choose(documents: Records, encoder: str = ENCODER) -> list[int]:
    """sentence-transformers in fp32, and the paper's equations as loops. It reads only a text's first window."""
    encoded = (
        _sentence_encoder(encoder).encode(
            [each["source"], *each["candidates"]], convert_to_tensor=True, normalize_embeddings=True
        )
        for each in documents
    )
    return [literal_choice(source, candidates, 8) for source, *candidates in encoded]


def word_overlap(pairs: list[tuple[str, str]], only_rouge: bool = False) -> list[float]:
    """ROUGE-1, -2 and -Lsum, METEOR and BLEU, by the libraries that the organisers call."""
    import nltk
    import sacrebleu
    from nltk.translate.meteor_score import single_meteor_score
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True, split_summaries=True)
    rows = [[each.fmeasure for each in scorer.score(*pair).values()] for pair in pairs]
    scores = list(map(fmean, zip(*rows, strict=True)))
    if only_rouge:
        return scores
    predictions, references = zip(*pairs, strict=True)
    corpus = sacrebleu.corpus_bleu(predictions, [references], smooth_method="none", force=True).score / 100
    return [*scores, fmean(single_meteor_score(*map(nltk.word_tokenize, pair[::-1])) for pair in pairs), corpus]
