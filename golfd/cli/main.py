"""The `golfd` command."""

import sys

import typer

from golfd.cli.predict import predict
from golfd.errors import InputError

app = typer.Typer(
    help="Gossip K-Means: devices that each hold one private point learn a shared clustering.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(predict)


@app.callback()
def _commands() -> None:
    """With a callback, Typer keeps a lone command's name on the command line."""


def main() -> None:
    try:
        app(prog_name="golfd")
    except InputError as error:
        print(f"golfd: {error}", file=sys.stderr)
        sys.exit(2)
