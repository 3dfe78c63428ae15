"""Useful tokens a second against a plain SFTTrainer: the same model, LoRA, examples, batch size and precision."""

import random
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from datasets import Dataset
from harness import SCHEMA, parser, print_table, puma, timed
from transformers import AutoModelForCausalLM
from trl import SFTConfig, SFTTrainer

from peranssumm.summarization.llm import SummaryPrompts
from peranssumm.train.completions import make_trainer, training_prompting
from peranssumm.train.fitting import IGNORED, frozen_dtype, trainer_settings
from peranssumm.train.lora import adapt, load_base, padding_tokenizer
from peranssumm.train.recipe import SummarizerRecipe, load_recipe
from peranssumm.train.summarizer import summary_examples


def plain_trainer(recipe: SummarizerRecipe, tokenizer: Any, examples: list[Any], scratch: Path) -> SFTTrainer:
    """TRL as it comes, but with the recipe's gradient checkpointing, and no cutting."""
    base = AutoModelForCausalLM.from_pretrained(recipe.base_model, dtype=frozen_dtype(recipe))
    settings = trainer_settings(recipe, scratch) | {"remove_unused_columns": True}
    rows = [
        {"input_ids": e["input_ids"], "completion_mask": [int(x != IGNORED) for x in e["labels"]]} for e in examples
    ]
    return SFTTrainer(
        adapt(base, recipe, "CAUSAL_LM"),
        SFTConfig(**settings, max_length=None, completion_only_loss=True),
        train_dataset=Dataset.from_list(rows),
        processing_class=tokenizer,
    )


def our_trainer(recipe: SummarizerRecipe, tokenizer: Any, examples: list[Any], scratch: Path) -> SFTTrainer:
    model = adapt(load_base(AutoModelForCausalLM, recipe)[0], recipe, "CAUSAL_LM")
    return make_trainer(model, tokenizer, recipe, examples, scratch)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--examples", type=int, default=72)
    arguments.add_argument("--recipe", default="summarizer-small")
    arguments.add_argument("--set", action="append", default=[], help="key=value, as for `peranssumm train`")
    given = arguments.parse_args()
    # The paper's batch, prompt and examples, and an adapter in every layer.
    as_published = ["batch_size=6", "evidence=answers", "brief_prompt=false", "drop_loosest=0", "frozen_share=0"]
    recipe = load_recipe(given.recipe, [*as_published, "epochs=1", "unsloth=false", *given.set])
    assert isinstance(recipe, SummarizerRecipe)
    tokenizer = padding_tokenizer(recipe)
    prompts = SummaryPrompts(training_prompting("summarize", recipe, SCHEMA), recipe.evidence)
    pool = summary_examples(puma(given.data, "train"), SCHEMA.names, prompts, tokenizer, recipe)[0]
    chosen = random.Random(0).sample(pool, given.examples + 24)
    examples, held_out = chosen[: given.examples], Dataset.from_list(chosen[given.examples :])
    tokens = sum(len(each["input_ids"]) for each in examples)

    rows = []
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        for name, make in (("SFTTrainer", plain_trainer), ("peranssumm", our_trainer)):
            make(recipe, tokenizer, examples[: recipe.batch_size], Path(scratch, "warm")).train()
            trainer = make(recipe, tokenizer, examples, Path(scratch, name))
            seconds = timed(trainer.train)[1]
            judge = make_trainer(trainer.model, tokenizer, recipe, examples, Path(scratch, "judge"))
            rows.append([name, tokens / seconds, judge.evaluate(held_out)["eval_loss"]])
    print_table(
        ["Trainer", "Useful tokens a second", "Held-out loss", "Ratio"], [[*row, row[1] / rows[0][1]] for row in rows]
    )


if __name__ == "__main__":
    main()
