"""The one settings model behind the flags, `csdt.toml` and the flows' parameters."""

from csdt_lib.settings.comparison import ComparisonSettings
from csdt_lib.settings.estimation import EstimationSettings
from csdt_lib.settings.intake import IntakeSettings
from csdt_lib.settings.learner import LearnerSettings
from csdt_lib.settings.operation import OperationSettings
from csdt_lib.settings.preparation import PreparationSettings


# pydantic lists the last base's fields first, and `--help` follows that order.
class RecipeSettings(PreparationSettings, LearnerSettings):
    """How a model is made from training rows: imbalance, reduction and the learner."""


class TrainSettings(
    ComparisonSettings, EstimationSettings, RecipeSettings, IntakeSettings, OperationSettings
):
    """One run of the training flow."""

    @property
    def recipe(self) -> RecipeSettings:
        """Only the settings that shape the model."""
        return RecipeSettings(**self.model_dump(include=set(RecipeSettings.model_fields)))
