"""The parts that the settings give to a table's columns, and which columns are left out."""

import re
from typing import Self

import pandas as pd

from csdt.data_contracts.contract import Contract
from csdt_lib.errors import InputError
from csdt_lib.run_record import LeftOut
from csdt_lib.settings.base import Settings
from csdt_lib.settings.costs import CostSettings
from csdt_lib.settings.lookups import Lookup
from csdt_lib.tables.columns import kind_of
from csdt_lib.tables.markers import ids_and_times
from csdt_lib.tables.names import column_of
from csdt_lib.tables.privacy import private_columns


class Roles(Settings):
    """The settings that give columns and classes their parts."""

    target: str
    positive: str | None = None
    costs: CostSettings = CostSettings()
    lookups: dict[str, Lookup] = {}  # noqa: RUF012
    ignore: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    rising: tuple[str, ...] = ()
    falling: tuple[str, ...] = ()
    segment: tuple[str, ...] = ()
    time: str | None = None
    group: str | None = None
    current: str | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(**settings.model_dump(include=set(cls.model_fields)))

    def spelt_as_in(self, table: pd.DataFrame) -> Self:
        """Respell the settings, not the table, so that the model's SQL fits the user's table."""

        def spelt(name: str, role: str) -> str:
            return str(column_of(table, name, role).name)

        target = spelt(self.target, "the target")
        in_costs = {name: spelt(name, "the costs") for name in self.costs.build().columns}
        if target in in_costs.values():
            raise InputError(
                f"The costs read the target {target!r}, which is unknown when scoring."
            )
        respelt: dict[str, object] = {
            "target": target,
            "costs": self.costs.rewritten(lambda cost: _respelt(cost, in_costs)),
            "lookups": {spelt(name, "the lookups"): each for name, each in self.lookups.items()},
        }
        for role in ("ignore", "allow", "rising", "falling", "segment"):
            respelt[role] = tuple(spelt(name, f"--{role}") for name in getattr(self, role))
        for role in ("time", "group", "current"):
            respelt[role] = (name := getattr(self, role)) and spelt(name, f"--{role}")
        return self.model_copy(update=respelt)

    def left_out(self, features: pd.DataFrame, given: Contract | None) -> LeftOut:
        """A column that a given contract does not know is unchecked, so it stays out as well."""
        private = private_columns(features, self.allow)
        for name in set(self.segment) & set(private):
            raise InputError(
                f"The report would show values of the private column {name!r}. Allow it by name, "
                "or drop it from --segment."
            )
        welcome = [*self.allow, *(given.columns if given else ())]
        unknown = [name for name in features.columns if given and name not in welcome]
        reasons: LeftOut = {}
        # Of several reasons, the last stands.
        reasons.update(dict.fromkeys(unknown, "ignored"))
        reasons.update(ids_and_times(features, welcome))
        if self.group and self.group not in self.allow:
            reasons[self.group] = "the group"
        if self.current:
            reasons[self.current] = "the current decisions"
        if self.time:
            reasons[self.time] = "a raw time"
        reasons.update(dict.fromkeys(private, "private"))
        reasons.update(dict.fromkeys(self.ignore, "ignored"))
        left_out = {name: reasons[name] for name in features.columns if name in reasons}
        self._refuse_idle_directions(features, left_out)
        return left_out

    def _refuse_idle_directions(self, features: pd.DataFrame, left_out: LeftOut) -> None:
        for name in (*self.rising, *self.falling):
            if name == self.target:
                why = "it is the target"
            elif name in left_out:
                why = f"it is left out as {left_out[name]}"
            elif kind_of(features[name]) == "text":
                why = "it is a text column"
            else:
                continue
            raise InputError(f"Risk cannot be made to rise or fall with {name!r}: {why}.")


def _respelt(cost: float | str, spellings: dict[str, str]) -> float | str:
    if not isinstance(cost, str) or all(old == new for old, new in spellings.items()):
        return cost
    names = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))

    def quoted(found: re.Match[str]) -> str:
        name = spellings[found["quoted"] or found["bare"]]
        return name if name.isidentifier() else f"`{name}`"

    return re.sub(rf"`(?P<quoted>{names})`|(?<!\w)(?P<bare>{names})(?!\w)", quoted, cost)
