kind: pairs
description: The packaged model that says whether a passage supports a sentence or contradicts it.
base_model: MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33
epochs: 1.7
learning_rate: 8.0e-5
batch_size: 32
warmup: 0.06
weight_decay: 0.01
vocabulary: 34000
frozen_layers: 2
valid_share: 0.05
