"""A ladder's standings in the terminal."""

import msgspec

from hotel_cli.terminal import console, plain, say, table_of


class Standing(msgspec.Struct):
    rank: int
    name: str
    owner: str | None
    rating: float
    low: float
    high: float
    games: int
    win_rate: float
    provisional: bool = False


def show_standings(rows: list[Standing]) -> None:
    if not rows:
        say("Nobody has finished a match on this ladder yet.")
        return
    table = table_of(["Rank", "Bot", "Owner"], ["Rating", "95% interval", "Games", "Wins"])
    for row in rows:
        table.add_row(
            str(row.rank),
            plain(row.name, "bold"),
            plain(row.owner or ""),
            f"{row.rating:.0f}{'?' if row.provisional else ' '}",
            f"{row.low:.0f} to {row.high:.0f}",
            f"{row.games:,}",
            f"{row.win_rate:.0%}",
        )
    console().print(table)
    if any(row.provisional for row in rows):
        say("? marks a rating that is still provisional.", "dim")
