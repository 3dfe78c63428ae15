kind: summarizer
description: The paper's 24B summarizer. Needs a large GPU.
base_model: mistralai/Mistral-Small-24B-Instruct-2501
evidence: all
lora: {rank: 4, alpha: 8, dropout: 0.1}
max_tokens: 1400
epochs: 2
learning_rate: 2.0e-5
batch_size: 1
accumulation: 4
precision: fp16
gradient_checkpointing: true
