kind: embedded
description: The packaged CPU model. Also distils any results into one for your own perspectives.
base_model: intfloat/e5-small-v2
epochs: 2
learning_rate: 1.0e-4
head_learning_rate: 1.5e-3
embedding_weight: 0.75
batch_size: 8
weight_decay: 0.01
refit: true
