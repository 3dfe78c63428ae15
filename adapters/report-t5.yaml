extends: report-bart
description: The guidance paper's T5 baseline. Needs a GPU.
base_model: google-t5/t5-large
