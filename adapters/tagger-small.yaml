kind: tagger
description: A span tagger that trains on a CPU.
base_model: FacebookAI/roberta-base
decoding: clauses
max_tokens: 256
batch_size: 8
learning_rate: 6.0e-5
epochs: 2
patience: 1
