extends: question-summarizer
description: A writer of short questions that trains on a CPU.
base_model: facebook/bart-base
learning_rate: 1.0e-4
batch_size: 8
epochs: 5
validate_every: null
freeze_embeddings: true
