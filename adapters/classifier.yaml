kind: classifier
description: The paper's answer classifier. Needs a GPU.
base_model: mistralai/Mistral-7B-v0.3
lora: {rank: 8, alpha: 16}
max_tokens: 4096
epochs: 2
learning_rate: 2.0e-5
batch_size: 1
accumulation: 4
precision: fp16
gradient_checkpointing: true
