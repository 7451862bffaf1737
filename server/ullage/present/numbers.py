"""How counts, shares and money read."""


def short(tokens: int) -> str:
    """950, 4.2k, 41k, 1.2M."""
    if tokens < 0:
        return f"-{short(-tokens)}"
    if tokens < 1000:
        return str(tokens)
    if tokens < 9950:
        return f"{(tokens + 50) // 100 / 10:g}k"
    if tokens < 999_500:
        return f"{(tokens + 500) // 1000}k"
    return f"{(tokens + 50_000) // 100_000 / 10:g}M"


def signed(tokens: int) -> str:
    return f"+{short(tokens)}" if tokens >= 0 else short(tokens)


def exact(tokens: int) -> str:
    return counted(tokens, "token")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def percent(part: float, whole: float) -> str:
    """Rounding never makes a little look like none, or nearly all look like all."""
    if part >= whole:
        return "100%"
    share = part * 100 / whole
    return "<1%" if 0 < share < 0.5 else f"{min(int(share + 0.5), 99)}%"


def fraction(part: float, whole: float) -> float:
    return round(min(max(part / whole, 0), 1), 4)


def dollars(amount: float) -> str:
    return "<$0.01" if amount < 0.005 else f"${amount:,.2f}"


def about(estimated: bool) -> str:
    return "~" if estimated else ""
