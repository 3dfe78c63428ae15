"""NLTK's stemmer and sentence splitter, each text seen once."""

from functools import lru_cache

from nltk import sent_tokenize
from nltk.stem.porter import PorterStemmer

DOWNLOAD_COMMAND = "python -m nltk.downloader punkt_tab wordnet"

porter_stem = lru_cache(maxsize=1 << 17)(PorterStemmer().stem)


@lru_cache(maxsize=1 << 13)
def punkt_sentences(text: str) -> list[str]:
    """Raises LookupError if the Punkt data is not installed."""
    return sent_tokenize(text)
