"""Useful tokens a second against a plain SFTTrainer: the same model, LoRA, examples, batch size and precision."""

import json
import subprocess
import sys
from pathlib import Path

from harness import parser, print_table

TRAINERS = {
    "plain": "SFTTrainer",
    "unchecked": "SFTTrainer without gradient checkpointing",
    "ours": "peranssumm",
    "unsloth": "peranssumm through Unsloth",
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--examples", type=int, default=72)
    arguments.add_argument("--recipe", default="summarizer-small")
    arguments.add_argument("--set", action="append", default=[], help="key=value, as for `peranssumm train`")
    arguments.add_argument("trainers", nargs="*", default=["plain", "ours"], help=f"any of {', '.join(TRAINERS)}")
    given = arguments.parse_args()
    # Each has a process of its own, since Unsloth patches the libraries that the others use.
    script, job = Path(__file__).with_name("timed_training.py"), [given.data, given.examples, given.recipe, *given.set]
    rows = []
    for name in given.trainers:
        printed = subprocess.check_output([sys.executable, script, name, *map(str, job)], text=True)
        rows.append([TRAINERS[name], *json.loads(printed.splitlines()[-1])])
    print_table(
        ["Trainer", "Useful tokens a second", "Held-out loss", "Peak GiB on a GPU", "Ratio"],
        [[*row, row[1] / rows[0][1]] for row in rows],
    )


if __name__ == "__main__":
    main()
