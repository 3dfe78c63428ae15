kind: tagger
description: A span tagger that trains on a CPU.
base_model: answerdotai/ModernBERT-base
decoding: clauses
patchworks: true
max_tokens: 256
batch_size: 8
learning_rate: 8.0e-5
epochs: 2
patience: 1
