"""Uses one feature of the Python package, as the harness asks."""

import argparse
import os
import pathlib
from collections.abc import Callable
from typing import Any

# Otherwise the package and pyarrow each reserve half of the address space that a run may have.
os.environ["MIMALLOC_ARENA_RESERVE"] = "128MiB"

import ulearn

FORMS = ("rules", "scorecard", "tree", "boosted")
COMPARED: Any = {form: {"form": form} for form in ("rules", "tree")}


def on_task(asked: argparse.Namespace) -> dict[str, Callable[[], object]]:
    task = ulearn.Task.load(asked.path)

    def theory() -> ulearn.Theory:
        return ulearn.Theory.load(asked.learned)

    def atoms() -> list[str]:
        files = (pathlib.Path(f"{asked.path}.{sign}") for sign in "fn")
        return [line for file in files for line in file.read_text().splitlines()]

    return {
        **dict.fromkeys(FORMS, lambda: task.learn(form=asked.feature)),
        "learn": task.learn,
        "shortest": lambda: task.learn(learner="shortest"),
        "layered": lambda: task.learn(layered=True),
        "tune": lambda: task.learn(tune=True),
        "cv": task.cv,
        "compare": lambda: task.compare(COMPARED),
        "test": lambda: task.test(theory()),
        "predict": lambda: task.predict(theory(), atoms()),
        "check": task.check,
        "explain": lambda: task.explain(asked.example, theory()),
        "export": lambda: task.export(theory()),
    }


def on_tables(asked: argparse.Namespace) -> dict[str, Callable[[], object]]:
    def table() -> ulearn.Table:
        return ulearn.Table.load(asked.path)

    def model() -> ulearn.Model:
        return ulearn.Model.load(asked.learned)

    def features() -> object:
        import pandas as pd

        parcels, items = (pd.read_csv(f"{asked.path}/{name}.csv") for name in ("parcels", "items"))
        return ulearn.Features.load(asked.learned, related={"items": items}).transform(parcels)

    return {
        **dict.fromkeys(FORMS, lambda: table().learn(form=asked.feature)),
        "learn": lambda: table().learn(),
        "cv": lambda: table().cv(),
        "compare": lambda: table().compare(COMPARED),
        "test": lambda: table().test(model()),
        "predict": lambda: table().predict(model()),
        "check": lambda: table().schema(),
        "explain": lambda: table().explain(model(), 1),
        "export": lambda: model().to_sql("duckdb"),
        "features": features,
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("feature", "input", "path", "learned", "--example"):
        parser.add_argument(name)
    asked = parser.parse_args()
    (on_task if asked.input == "prolog" else on_tables)(asked)[asked.feature]()


if __name__ == "__main__":
    main()
