kind: summarizer
description: The paper's 32B reasoning summarizer. Needs a large GPU.
base_model: deepseek-ai/DeepSeek-R1-Distill-Qwen-32B
evidence: all
lora: {rank: 8, alpha: 16, dropout: 0.1}
max_tokens: 2024
epochs: 2
learning_rate: 2.0e-5
batch_size: 1
precision: fp16
gradient_checkpointing: true
