kind: tagger
description: The paper's best tagger, on rebuilt threads with early stopping. Needs a GPU.
base_model: microsoft/deberta-v3-large
input: thread
max_tokens: 512
batch_size: 16
warmup: 0.1
# The paper does not give these three.
learning_rate: 2.0e-5
epochs: 10
patience: 2
