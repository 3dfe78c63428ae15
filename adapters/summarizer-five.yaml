kind: summarizer
description: The paper's five summarizers, one a perspective, over one base model. Needs a GPU.
base_model: mistralai/Mistral-7B-Instruct-v0.3
adapters: per-perspective
evidence: all
lora: {rank: 16, alpha: 32, dropout: 0.1}
max_tokens: 4096
epochs: 2
learning_rate: 2.0e-5
batch_size: 6
precision: fp16
gradient_checkpointing: true
