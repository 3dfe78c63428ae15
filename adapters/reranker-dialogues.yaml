extends: reranker
description: The paper's re-ranker for iCliniq and HealthCareMagic. Needs a GPU.
generator: question-summarizer-dialogues
outer_margin: 0.001
outer_weight: 0.7
valid_share: 0.01
