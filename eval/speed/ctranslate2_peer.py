"""Prints a BART's best beam for each document, from CTranslate2 in int8: ctranslate2_peer.py MODEL BEAMS DOCUMENTS.

It is a program of its own, so that its time holds no import that it does not need.
"""

import json
import os
import sys
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

BATCH = 4  # It was quicker than 1 and 16.


def main(model: Path, beams: int, documents: Path) -> None:
    sources = [" ".join(json.loads(line)["source"].split()) for line in documents.read_bytes().splitlines()]
    distinct, cores = list(dict.fromkeys(sources)), len(os.sched_getaffinity(0))
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    settings = json.loads((model / "generation_config.json").read_bytes())
    # One document gets every core. Many are quicker with a batch on each.
    threads = {"intra_threads": cores} if len(distinct) <= BATCH else {"inter_threads": cores, "intra_threads": 1}
    results = ctranslate2.Translator(str(model), compute_type="int8", **threads).translate_batch(
        [tokenizer.encode(each).tokens for each in distinct],
        target_prefix=[[tokenizer.id_to_token(settings["forced_bos_token_id"])]] * len(distinct),
        max_batch_size=BATCH,  # It sorts them by length.
        beam_size=beams,
        max_decoding_length=settings["max_new_tokens"],
        no_repeat_ngram_size=settings["no_repeat_ngram_size"],
    )
    texts = (tokenizer.decode(list(map(tokenizer.token_to_id, each.hypotheses[0]))).strip() for each in results)
    written = dict(zip(distinct, texts, strict=True))
    for source in sources:
        print(json.dumps({"summary": written[source]}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
