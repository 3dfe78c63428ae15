kind: condenser
description: The guidance paper's model for clinical reports. For ECHO, add --set epochs=20. Needs a GPU.
base_model: facebook/bart-large
guidance: reference
learning_rate: 5.0e-5
weight_decay: 0.01
batch_size: 8
warmup: 1000
epochs: 10
beams: 6
validate_every: 0.3
valid_share: 0.02
