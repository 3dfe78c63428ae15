import subprocess
import sys

import pytest

pytest.importorskip("torch")

SCRIPT = """
import resource, torch
import peranssumm.models.torch

weight = torch.randn(2048, 512).bfloat16()
for rows in range(600, 200, -1):
    torch.nn.functional.linear(torch.ones(rows, 512).bfloat16(), weight) @ weight
    if rows in (500, 201):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's peak memory")
def test_memory_does_not_grow_with_the_number_of_batch_shapes():
    from peranssumm.models.torch.internals import cpu_has_bfloat16

    if not cpu_has_bfloat16():
        pytest.skip("only a CPU with bfloat16 takes this path")
    early, late = map(int, subprocess.check_output([sys.executable, "-c", SCRIPT]).split())
    assert late - early < 60
