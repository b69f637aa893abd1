"""Small pieces of the messages that people read."""


def counted(count: int, thing: str, none: str = "0") -> str:
    """ "1 tile", "1,200 tiles", or with `none`, "no tiles"."""
    return f"{f'{count:,}' if count else none} {thing}{'s' * (count != 1)}"


def as_a_sentence(error: Exception) -> str:
    return f"{str(error)[:1].upper()}{str(error)[1:]}."
