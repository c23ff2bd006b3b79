"""`stepgrad predict`: a trained model on each row of a table."""

import click

from nn.atomic import write_atomically
from nn.data.dataset import read_inputs
from viz.cli import options
from viz.cli.networks import load_with_schema
from viz.documents.spreadsheet import predictions_csv
from viz.output import check_outputs
from viz.terminal.streams import wrote


@click.command()
@click.argument("model")
@click.argument("data")
@options.decimal_comma
@click.option(
    "--skip-incomplete", is_flag=True, help="Leave the prediction empty where a value is missing."
)
@click.option("-o", "--output", metavar="FILE", help="Write the CSV here, and not to the terminal.")
def predict(model: str, data: str, output: str | None, **reading: bool) -> None:
    """Predict each row of a CSV table with a trained model.

    Columns are matched by name, and any others are passed over.
    """
    check_outputs([output], [model, data])
    net, schema = load_with_schema(model)
    pieces = predictions_csv(net, schema, read_inputs(data, schema, **reading))
    if output:
        write_atomically(output, pieces)
        wrote(output)
    else:
        for piece in pieces:
            click.echo(piece, nl=False)  # as bytes, so data stays UTF-8 whatever the terminal is
