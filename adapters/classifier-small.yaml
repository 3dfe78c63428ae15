kind: classifier
description: An answer classifier that trains on a CPU.
base_model: FacebookAI/roberta-base
max_tokens: 256
epochs: 3
learning_rate: 4.0e-5
batch_size: 8
