kind: extractor
description: A span-extracting language model that trains on a CPU.
base_model: HuggingFaceTB/SmolLM2-135M-Instruct
protocol: pointer
lora: {rank: 16, alpha: 32}
max_tokens: 1024
epochs: 1
learning_rate: 1.0e-3
batch_size: 2
valid_share: 0.05
save_steps: 50
