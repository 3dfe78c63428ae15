kind: summarizer
description: A summarizer that trains on a CPU. Add --set adapters=per-perspective for five adapters.
base_model: HuggingFaceTB/SmolLM2-135M-Instruct
lora: {rank: 16, alpha: 32}
max_tokens: 768
epochs: 1
learning_rate: 7.0e-4
batch_size: 4
valid_share: 0.05
save_steps: 50
