"""The `golfd` command."""

import sys

import typer

from golfd.errors import InputError

app = typer.Typer(
    help="Gossip K-Means: devices that each hold one private point learn a shared clustering.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app(prog_name="golfd")
    except InputError as error:
        print(f"golfd: {error}", file=sys.stderr)
        sys.exit(2)
