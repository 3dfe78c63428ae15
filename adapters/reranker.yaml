kind: reranker
description: The paper's re-ranker, with its settings for MeQSum. Needs a GPU.
base_model: FacebookAI/roberta-base
generator: question-summarizer
batch_size: 16
outer_margin: 0.01
inner_margin: 0.001
outer_weight: 0.4
# The paper's 2e-3 is the scale of a warm-up schedule, not a rate. It gives no length of training.
learning_rate: 2.0e-5
epochs: 5
