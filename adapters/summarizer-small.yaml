kind: summarizer
description: A summarizer that trains on a CPU. It scores above the packaged quotes, but its wording can mislead.
base_model: HuggingFaceTB/SmolLM2-360M-Instruct
lora: {rank: 16, alpha: 32}
frozen_share: 0.5
evidence: spans
brief_prompt: true
drop_loosest: 0.25
max_tokens: 768
epochs: 1
learning_rate: 1.0e-3
batch_size: 4
valid_share: 0.1
save_steps: 50
