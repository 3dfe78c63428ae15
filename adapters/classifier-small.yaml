kind: classifier
description: An answer classifier that trains on a CPU.
base_model: FacebookAI/roberta-base
frozen_share: 0.5
with_packaged: true
max_tokens: 256
epochs: 2
learning_rate: 6.0e-5
weight_decay: 0.01
batch_size: 8
valid_share: 0.1
