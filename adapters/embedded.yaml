kind: embedded
description: The packaged CPU model. Also distils any results into one for your own perspectives.
base_model: sentence-transformers/all-MiniLM-L6-v2
epochs: 4
learning_rate: 2.5e-4
layer_decay: 0.85
head_learning_rate: 7.0e-4
embedding_weight: 2
pruning: 0.33
batch_size: 16
weight_decay: 0.01
valid_share: 0.1
save_steps: 500
