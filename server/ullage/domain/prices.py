"""What a static dataset says about a model."""

from dataclasses import dataclass

from ullage.domain.events import Billed


@dataclass(frozen=True, slots=True)
class Rates:
    """US dollars a million tokens, for a request whose input is larger than `above`."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float


@dataclass(frozen=True, slots=True)
class Listing:
    window: int | None = None
    rates: tuple[Rates, ...] = ()

    def price(self, bill: Billed) -> float | None:
        size = 0 if bill.run else bill.input
        reached = [rates for rates in self.rates if size > rates.above] or self.rates[:1]
        if not reached:
            return None
        rates = reached[-1]
        fresh = max(bill.input - bill.cache_read - bill.cache_write, 0)
        return (
            fresh * rates.input
            + bill.cache_read * rates.cache_read
            + bill.cache_write * rates.cache_write
            + bill.output * rates.output
        ) / 1e6
