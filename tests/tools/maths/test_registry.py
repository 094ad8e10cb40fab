from concurrent.futures import ThreadPoolExecutor

from tools.maths import units


def test_columns_that_start_together_share_one_registry():
    def taken(_):
        with units.registry() as registry:
            return registry

    units._registry.cache_clear()
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(taken, range(3))
    assert all(other is first for other in others)
