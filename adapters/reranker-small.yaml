extends: reranker
description: A re-ranker that trains on a CPU.
base_model: sentence-transformers/all-MiniLM-L6-v2
generator: question-summarizer-small
folds: 2
batch_size: 8
learning_rate: 1.0e-4
epochs: 3
max_tokens: 256
