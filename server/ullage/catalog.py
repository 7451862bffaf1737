"""Static windows and list prices, from genai-prices.

The dataset takes 30 MB and a quarter of a second to load, and a chat needs a few numbers from it
once. So a short-lived process looks them up: this file, run as a module.
"""

import asyncio
import json
import logging
import re
import subprocess
import sys
from dataclasses import asdict

import anyio

from ullage.domain.prices import Listing, Rates

_LOOKUP_SECONDS = 20
_log = logging.getLogger(__name__)


class Catalog:
    def __init__(self) -> None:
        self._lookups: dict[str, asyncio.Task[Listing]] = {}

    def known(self, model: str) -> Listing | None:
        """The listing if it is at hand. If not, the lookup begins."""
        lookup = self._begin(model)
        return lookup.result() if lookup.done() else None

    async def listing(self, model: str) -> Listing:
        return await asyncio.shield(self._begin(model))

    def _begin(self, model: str) -> asyncio.Task[Listing]:
        if model not in self._lookups:
            self._lookups[model] = asyncio.create_task(_look_up_elsewhere(model))
        return self._lookups[model]


async def _look_up_elsewhere(model: str) -> Listing:
    command = [sys.executable, "-P", "-m", __name__]
    try:
        with anyio.fail_after(_LOOKUP_SECONDS):
            found = json.loads(
                (await anyio.run_process(command, input=f"{model}\n".encode())).stdout
            )
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        _log.warning("The static model data could not be read: %s", error)
        return Listing()
    return Listing(found["window"], tuple(Rates(**rates) for rates in found["rates"]))


def look_up(model: str) -> Listing:
    import genai_prices
    from genai_prices.types import TieredPrices

    name = re.sub(r"\s+", "-", model.strip().rpartition("/")[2].lower())
    try:
        found = genai_prices.calc_price(genai_prices.Usage(), name)
    except LookupError:
        return Listing()
    prices = found.model_price
    if not prices.input_mtok or not prices.output_mtok:
        return Listing(found.model.context_window)
    columns = [
        price if isinstance(price, TieredPrices) else TieredPrices(price, [])
        for price in (
            prices.input_mtok,
            prices.output_mtok,
            prices.input_mtok if prices.cache_read_mtok is None else prices.cache_read_mtok,
            prices.input_mtok if prices.cache_write_mtok is None else prices.cache_write_mtok,
        )
    ]

    def rate(column: TieredPrices, above: int) -> float:
        return float([column.base, *(t.price for t in column.tiers if t.start <= above)][-1])

    starts = sorted({0, *(tier.start for column in columns for tier in column.tiers)})
    rates = (Rates(above, *(rate(column, above) for column in columns)) for above in starts)
    return Listing(found.model.context_window, tuple(rates))


if __name__ == "__main__":
    print(json.dumps(asdict(look_up(sys.stdin.buffer.read().decode()))))
