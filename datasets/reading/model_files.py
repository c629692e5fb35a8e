"""Loads a fitted model from a file. Only the command line and Python call this: a pickle runs code."""

import importlib
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...explainers.errors import InputError, WhyboxError

PICKLES = (".joblib", ".pkl", ".pickle", ".sav")
FORMATS = (
    "joblib or pickle (.joblib, .pkl), .skops, XGBoost (.json, .ubj), LightGBM (.txt), "
    "CatBoost (.cbm, .json) or torch (.pt2)"
)


def load_model(path: str | os.PathLike[str], trust: Sequence[str] = ()) -> Any:
    """`trust` names the types that a skops file may hold beyond those that skops itself trusts."""
    file = Path(path).expanduser()
    try:
        with file.open("rb") as opened:
            start = opened.read(64)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    load = _loader(file, start, trust)
    try:
        return load(file)
    except WhyboxError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f"{file.name} needs the module {error.name!r}, which is not installed. Install it beside whybox "
            "or, if it is your own, add its folder to PYTHONPATH."
        ) from error
    except (AttributeError, ImportError) as error:
        raise InputError(
            f"{file.name} needs code that is not here ({error}). Use the package versions that saved it, and "
            "keep your own functions in a module that can be imported."
        ) from error
    # Loaders raise anything at all on a damaged file.
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200].rstrip(": .")
        raise InputError(f"{file.name} is cut short, damaged or not a model ({cause}).") from error


def _loader(file: Path, start: bytes, trust: Sequence[str]) -> Callable[[Path], Any]:
    """A file is unpickled only when its name says that it is a pickle."""
    suffix = file.suffix.lower()
    if not start:
        raise InputError(f"{file.name} is empty.")
    if any(each.lower() in PICKLES for each in file.suffixes[-2:]) and suffix in (
        *PICKLES,
        ".gz",
        ".xz",
        ".z",
    ):
        return _pickle
    if suffix == ".skops":
        return partial(_skops, trust=trust)
    if suffix == ".pt2":
        return _torch
    if start.startswith(b"CBM1"):
        return partial(_catboost, form="cbm")
    if re.match(rb'\s*{\s*"(ctr_data|features_info)"', start):
        return partial(_catboost, form="json")
    if start.lstrip().startswith(b"{"):
        return _xgboost
    if start.startswith(b"tree"):
        return _lightgbm
    if suffix in (".pt", ".pth"):
        raise InputError(
            f"{file.name} lacks the code of its network. Save it whole, as a .pt2 file: "
            "torch.export.save(torch.export.export(model.eval(), (rows,)), 'model.pt2')."
        )
    raise InputError(f"{file.name} is no model file that whybox knows. It reads {FORMATS}.")


def _extra(module: str, file: Path) -> Any:
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"{file.name} needs {package}: pip install 'whybox[{package}]'.") from error


def _pickle(file: Path) -> Any:
    import joblib

    return joblib.load(file)


def _skops(file: Path, trust: Sequence[str]) -> Any:
    skops = _extra("skops.io", file)
    if unknown := [kind for kind in skops.get_untrusted_types(file=file) if kind not in trust]:
        flags = " ".join(f"--trust {kind}" for kind in unknown)
        raise InputError(f"{file.name} holds types that skops does not vouch for. If you do, add {flags}")
    return skops.load(file, trusted=list(trust))


def _xgboost(file: Path) -> Any:
    data = bytearray(file.read_bytes())
    # The library reads past the end of a binary file that is cut short, and takes the process with it.
    if not data.rstrip().endswith(b"}") or b"version" not in data[-200:]:
        raise EOFError("it does not end as an XGBoost model does")
    return _extra("xgboost", file).Booster(model_file=data)


def _lightgbm(file: Path) -> Any:
    text = file.read_text(encoding="utf-8")
    # Likewise; and the categories come last, so that a file without its end would predict wrongly.
    if not re.search(r"\nend of parameters\s*(pandas_categorical:(null|\[\]|\[.*\]\])\s*)?\Z", text):
        raise EOFError("it does not end as a LightGBM model does")
    return _extra("lightgbm", file).Booster(model_str=text)


def _catboost(file: Path, form: str) -> Any:
    catboost = _extra("catboost", file)
    model = catboost.CatBoost().load_model(str(file), form)
    # Only the regressor undoes the logarithm of a Poisson or Tweedie loss, as the one that was saved did.
    kind = catboost.CatBoostClassifier if len(model.classes_) else catboost.CatBoostRegressor
    return kind().load_model(str(file), form)


def _torch(file: Path) -> Any:
    from .exported import ExportedModel

    return ExportedModel(file.read_bytes())
