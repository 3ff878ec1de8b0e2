"""The `bertdemo` command. Each subcommand imports what it needs, so that `--help` is instant."""

import io
import math
import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bertdemo.errors import InputError, SetupError
from bertdemo.paths import SAMPLES

app = typer.Typer(
    help="Learn BERT by experiment.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)

_INTERRUPTED = 130


def _finite(number: float | None) -> float | None:
    if number is not None and not math.isfinite(number):
        raise typer.BadParameter(f"{number} is not a finite number.")
    return number


@app.command()
def train(
    out: Annotated[Path, Option(help="Folder for the model. An unfinished run there is resumed.")],
    corpus: Annotated[
        list[Path] | None, Argument(help=".txt, .jsonl or .csv files, or folders. Default: a sample.")
    ] = None,
    recipe: Annotated[
        str | None,
        Option(help="small, fine-tune, bundled, further, polish, balance, order or full. Default: by the data."),
    ] = None,
    base: Annotated[str | None, Option("--from", help="Start from this model: bundled, a folder or a Hub id.")] = None,
    minutes: Annotated[float | None, Option(min=0.01, callback=_finite, help="Train for this long.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Train for this many steps.")] = None,
    seed: Annotated[int, Option(min=0, max=2**31, help="The same seed and steps give the same model.")] = 0,
    cache: Annotated[Path | None, Option(help="Keep the vocabulary and tokenised text here, for later runs.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model or run in --out.")] = False,
) -> None:
    """Train a BERT on your text, or fine-tune one on your labels."""
    # Threads that spin while they wait slow a run twentyfold once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from bertdemo.training import run
    from bertdemo.training.files import TEXT, find_files
    from bertdemo.training.processes import is_leader
    from bertdemo.training.recipes import FINE_TUNE, RECIPES, SMALL
    from bertdemo.training.summary import summarise

    if minutes and steps:
        raise SetupError("Give --minutes or --steps, not both.")
    files = find_files(corpus or [SAMPLES])
    recipe = recipe or (FINE_TUNE if base or any(file.suffix != TEXT for file in files) else SMALL).name
    if recipe not in RECIPES:
        raise SetupError(f"There is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    base = base or RECIPES[recipe].base
    say = print if is_leader() else lambda _: None
    say(f"Recipe: {recipe}" + (f", from the model {base}." if base else "."))
    data = run.train(run.Job(files, out, RECIPES[recipe], base, minutes, steps, seed, cache, overwrite), say)
    if data is None:
        say("Stopped and saved. Run the same command to resume.")
        raise typer.Exit(_INTERRUPTED)
    if is_leader():
        print(*summarise(out, data), sep="\n")
        print(f"\nSaved. To try it in the browser:\n  bertdemo serve --model {shlex.quote(str(out.absolute()))}")


@app.command()
def data(
    out: Annotated[Path, Option(help="The data folder. Files that are already there are kept.")],
    megabytes: Annotated[float, Option(min=0.001, callback=_finite, help="Stop each file at this size.")] = 150,
) -> None:
    """Download Wikipedia, SQuAD, SST-2, MNLI and Universal Dependencies, for the bundled and full recipes."""
    from bertdemo.training import originals

    originals.build(out, megabytes)
    print(f"\nTo train on it:\n  bertdemo train {shlex.quote(str(out.absolute()))} --recipe full --out runs/full")


@app.command()
def serve(
    model: Annotated[
        list[str] | None, Option(help="bundled, a folder or a Hub id. Repeat it to offer several.")
    ] = None,
    host: Annotated[str | None, Option(help="Default: GRADIO_SERVER_NAME, or 127.0.0.1.")] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, envvar="GRADIO_SERVER_PORT", help="Default: 7860, or the next free.")
    ] = None,
) -> None:
    """Run the web app."""
    from bertdemo.ui import server

    server.serve(model or [], host, port)


@app.command()
def evaluate(
    data: Annotated[Path, Argument(help="A data folder with dev files. See docs/data.md.")],
    model: Annotated[str, Option(help="bundled, a folder or a Hub id.")] = "bundled",
    out: Annotated[Path | None, Option(help="File for the scores. Default: metrics.json beside the model.")] = None,
    samples: Annotated[int, Option(min=1, help="The most examples for each score.")] = 1000,
    reference: Annotated[bool, Option(help="Download BERT-base, and score it on the same masks and pairs.")] = False,
) -> None:
    """Score a model on held-out data, and measure the effect of each experiment."""
    from bertdemo.evaluation import report

    report.evaluate(data, model, out, samples, reference)


@app.command()
def space(
    repo: Annotated[str | None, Argument(help="The Space to create or update, as USER/NAME.")] = None,
    folder: Annotated[Path | None, Option(help="Write the files to this new folder, and upload nothing.")] = None,
    zero_gpu: Annotated[bool, Option("--zero-gpu", help="Use ZeroGPU hardware, which free accounts get.")] = False,
) -> None:
    """Upload the app to a Hugging Face Space."""
    from bertdemo import spaces

    spaces.publish(repo, folder, zero_gpu)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show Chinese
    try:
        app(arguments, prog_name="bertdemo")
    except InputError as error:
        sys.exit(f"bertdemo: {error}")
    except OSError as error:
        sys.exit(f"bertdemo: {error.filename}: {error.strerror}." if error.filename else f"bertdemo: {error}")
