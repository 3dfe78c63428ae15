from concurrent.futures import ThreadPoolExecutor

from peranssumm.models.onnx.pairs import load_pair_model, packaged_pair_model


def test_workers_that_start_together_share_one_pair_model():
    load_pair_model.cache_clear()
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: packaged_pair_model(), range(3)))
    assert len(set(models)) == 1
