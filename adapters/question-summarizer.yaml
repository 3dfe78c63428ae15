kind: condenser
description: The re-ranking paper's writer of short questions, for MeQSum and CHQ-Summ. Needs a GPU.
base_model: facebook/bart-large
learning_rate: 1.0e-5
batch_size: 16
beams: 16
max_summary_tokens: 64
# The paper gives no length of training. This is from the same authors' code for these corpora.
epochs: 20
validate_every: 1
