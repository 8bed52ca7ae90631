"""One extractor is right on every page of a shop, in whatever order they are read."""

import pytest

from support.generated_shops import generate
from support.shop import Shop
from support.shop_faults import count_values, faults_of

# Between them: both trades, two languages, built class names, lagging JSON-LD, a `created` tag.
SEEDS = (0, 1, 3, 9)


@pytest.mark.parametrize(
    ("taught", "orders"), [(False, [0, 1]), (True, [2])], ids=["guessed", "taught"]
)
def test_no_value_is_wrong_and_hardly_any_is_missing(tamis, taught, orders):
    faults, values = [], 0
    for shop in map(generate, SEEDS):
        for order in orders:
            faults += faults_of(Shop(tamis, shop.fields), shop, order, taught)
            values += count_values(shop)
    missing = [fault for fault in faults if fault.kind == "missing"]
    report = "\n".join([f"{len(faults)} faults in {values} values", *map(str, faults)])
    assert len(faults) == len(missing), report
    assert len(missing) <= values / 100, report
