kind: classifier
description: An answer classifier that trains on a CPU.
base_model: intfloat/e5-small-v2
max_tokens: 256
epochs: 2
learning_rate: 1.0e-4
batch_size: 8
