"""Runs transformers models. Only these modules, and training, need torch."""

import os

# On a CPU, torch and oneDNN each keep kernels for 1,024 shapes of matrix, and nearly every batch has new ones.
# What they keep pins freed memory, so that a long run in bf16 would grow until it was killed.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
