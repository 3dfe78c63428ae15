kind: tagger
description: A span tagger that trains on a CPU.
base_model: FacebookAI/roberta-base
frozen_share: 0.5
decoding: clauses
patchworks: true
with_packaged: true
max_tokens: 256
batch_size: 8
learning_rate: 1.0e-4
weight_decay: 0.01
epochs: 2
patience: 1
valid_share: 0.1
