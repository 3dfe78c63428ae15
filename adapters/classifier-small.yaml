kind: classifier
description: An answer classifier that trains on a CPU.
base_model: sentence-transformers/all-MiniLM-L6-v2
max_tokens: 256
epochs: 3
learning_rate: 1.0e-4
batch_size: 16
