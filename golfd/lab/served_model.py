"""A peer's answer to `GET /v1/model`, checked and made ready to label points."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from golfd.errors import InputError
from golfd.learning.arrays import Floats
from golfd.learning.classifier import Classifier
from golfd.learning.kinds import Kind
from golfd.learning.space import Space


@dataclass(frozen=True)
class ServedModel:
    space: Space
    classifier: Classifier
    version: str


def read_model(path: Path) -> ServedModel:
    try:
        answer = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON, as a saved answer of /v1/model is: {error}") from None
    return parse_model(answer, str(path))


def parse_model(answer: Any, source: str) -> ServedModel:
    try:
        return _parse(answer)
    except KeyError as error:
        raise InputError(f"{source} is not a model from /v1/model: it has no {error}") from None
    except ValueError as error:
        raise InputError(f"{source} is not a model from /v1/model: {error}") from None


def _parse(answer: Any) -> ServedModel:
    if not isinstance(answer, dict):
        raise ValueError("it is not a JSON object")
    if "error" in answer:
        raise ValueError(f"it holds the error {answer['error']!r}")
    features, scaling = answer["features"], answer["scaling"]
    if not (features and isinstance(features, list) and all(isinstance(name, str) for name in features)):
        raise ValueError("'features' must be a list of names")
    if not isinstance(scaling, dict):
        raise ValueError("'scaling' must hold 'origin' and 'scale'")
    origin, scale = (_numbers(scaling, key, 1, len(features)) for key in ("origin", "scale"))
    if (scale <= 0).any():
        raise ValueError("'scale' must be above 0")
    space = Space(tuple(features), origin, scale)
    kind = Kind(answer["model"])
    classifier = Classifier(
        space.scaled(_numbers(answer, "centroids", 2, len(features))),
        kind,
        fuzzifier=_above(answer, "fuzzifier", 1) if kind is Kind.FUZZY else Classifier.fuzzifier,
        width=_above(answer, "width", 0) if kind is Kind.FIXED_WIDTH else None,
    )
    return ServedModel(space, classifier, str(answer.get("model_version", "unknown")))


def _numbers(parent: dict[str, Any], key: str, dimensions: int, features: int) -> Floats:
    try:
        array = np.array(parent[key], dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        array = np.empty(0)
    if array.ndim != dimensions or array.shape[-1] != features or not np.isfinite(array).all():
        raise ValueError(f"{key!r} must hold a finite number for each of the {features} features")
    return array


def _above(answer: dict[str, Any], key: str, limit: float) -> float:
    value = answer[key]
    if not isinstance(value, int | float) or not limit < value < math.inf:
        raise ValueError(f"{key!r} must be a number above {limit}, not {value!r}")
    return float(value)
