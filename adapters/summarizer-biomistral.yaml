kind: summarizer
description: The paper's biomedical summarizer. Needs a GPU.
base_model: BioMistral/BioMistral-7B-DARE
evidence: all
lora: {rank: 32, alpha: 64, dropout: 0.1}
max_tokens: 4096
epochs: 2
learning_rate: 2.0e-4
batch_size: 6
precision: fp16
gradient_checkpointing: true
