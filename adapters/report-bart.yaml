extends: report-summarizer
description: The guidance paper's baseline without guidance. Needs a GPU.
guidance: none
