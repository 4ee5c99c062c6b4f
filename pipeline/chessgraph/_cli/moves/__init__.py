"""`moves analyse`, `fit`, `rate`, `screen` and `calibrate`."""

import typer

from chessgraph._cli.moves import modelling, rating

app = typer.Typer(help="Judge the moves themselves, with a chess engine.", no_args_is_help=True)
app.add_typer(modelling.app)
app.add_typer(rating.app)
