"""The recipes that a comparison names."""

from typing import Any, get_args

from pydantic import ValidationError

from csdt_lib.errors import InputError, nearest_hint
from csdt_lib.settings import RecipeSettings, TrainSettings
from csdt_lib.settings.models import MODEL_OPTIONS, OPTIONS, ModelName
from csdt_lib.settings.preparation import PreparationSettings

USUAL_METHODS = ("auto", "tree", "c50", "c50 rules", "cart", "forest", "boosted")
_OWN_SETTINGS = (*OPTIONS, *PreparationSettings.model_fields)


def methods_of(settings: TrainSettings) -> dict[str, RecipeSettings]:
    """By default, the usual methods and the settings' own model."""
    named = settings.compare or (settings.model, *USUAL_METHODS)
    return {" ".join(text.split()): _recipe(text, settings.recipe) for text in named}


def _recipe(text: str, base: RecipeSettings) -> RecipeSettings:
    """The base's options were meant for its own model, so only that one keeps them."""
    model, *words = text.split() or [""]
    if model not in MODEL_OPTIONS:
        known = get_args(ModelName)
        raise InputError(f"There is no model {model!r} to compare.{nearest_hint(model, known)}")
    values: dict[str, Any] = base.model_dump(exclude=set() if model == base.model else set(OPTIONS))
    for word in words:
        name, _, value = word.lstrip("-").partition("=")
        if (name := name.replace("-", "_")) not in _OWN_SETTINGS:
            hint = nearest_hint(name, _OWN_SETTINGS)
            raise InputError(f"In {text!r}, {name!r} is no setting of a method.{hint}")
        values[name] = value.split(",") if name == "members" else value or "true"
    try:
        return RecipeSettings.model_validate(values | {"model": model})
    except ValidationError as error:
        first = error.errors()[0]
        place, reason = "".join(f"{each}: " for each in first["loc"][:1]), first["msg"]
        raise InputError(f"In {text!r}, {place}{reason.removeprefix('Value error, ')}.") from None
