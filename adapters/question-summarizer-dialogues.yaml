extends: question-summarizer
description: The same for the larger iCliniq and HealthCareMagic. Needs a GPU.
epochs: 10
valid_share: 0.01
