kind: extractor
description: The paper's span-extracting language model. Needs a GPU.
base_model: meta-llama/Llama-3.1-8B-Instruct
protocol: typescript
optimizer: adamw_8bit
learning_rate: 2.0e-5
batch_size: 1
accumulation: 64
epochs: 2
# The paper does not give these two.
lora: {rank: 16, alpha: 32}
max_tokens: 8192
gradient_checkpointing: true
save_steps: 10
