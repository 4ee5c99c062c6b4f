"""`moves analyse`, `fit`, `rate`, `screen` and `calibrate`."""

import signal
import threading
from functools import partial

import typer

from chessgraph._cli.moves import modelling, rating

app = typer.Typer(help="Judge the moves themselves, with a chess engine.", no_args_is_help=True)
app.add_typer(modelling.app)
app.add_typer(rating.app)


@app.callback()
def _end_as_if_interrupted(context: typer.Context) -> None:
    # Dying at once would leave a hung engine behind, as it does not notice its input end.
    if threading.current_thread() is threading.main_thread():
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        context.call_on_close(partial(signal.signal, signal.SIGTERM, before))
