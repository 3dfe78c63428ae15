extends: report-bart
description: The guidance paper's BERT2BERT baseline. Needs a GPU.
base_model: google-bert/bert-base-uncased
max_tokens: 512
