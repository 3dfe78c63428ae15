kind: classifier
description: The paper's encoder baseline for labelling answers.
base_model: microsoft/deberta-v3-base
max_tokens: 1024
epochs: 2
learning_rate: 2.0e-5
batch_size: 16
