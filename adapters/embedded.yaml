kind: embedded
description: The packaged CPU model. Also distils any results into one for your own perspectives.
base_model: intfloat/e5-small-v2
epochs: 3
learning_rate: 2.0e-4
layer_decay: 0.8
head_learning_rate: 5.0e-4
adversarial: 0.5
embedding_weight: 0.75
batch_size: 8
weight_decay: 0.01
refit: true
