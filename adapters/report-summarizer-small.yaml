extends: report-summarizer
description: A summarizer of clinical reports that trains on a CPU.
base_model: facebook/bart-base
guidance: nearest
learning_rate: 1.5e-4
batch_size: 16
warmup: 0.1
epochs: 2
validate_every: null
valid_share: 0.05
freeze_embeddings: true
