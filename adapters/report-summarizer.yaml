kind: condenser
description: Guided BART for clinical reports, at the paper's settings (for ECHO, --set epochs=20). Needs a GPU.
base_model: facebook/bart-large
# The paper draws its guidance at random: --set guidance=reference, or oracle.
guidance: nearest
learning_rate: 5.0e-5
weight_decay: 0.01
batch_size: 8
warmup: 1000
epochs: 10
beams: 6
validate_every: 0.3
valid_share: 0.02
