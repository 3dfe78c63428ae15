extends: reranker
description: The paper's re-ranker for CHQ-Summ. Needs a GPU.
inner_margin: 0.01
outer_weight: 0.7
