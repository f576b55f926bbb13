"""The game file's options: what whoever opens a room may choose."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    TypeAdapter,
    model_validator,
)

from rezhorde.protocol import limits
from rezhorde.protocol.game.sections import Label, Section
from rezhorde.protocol.text import suggest

_LARGEST = 1e9


def _choosable(value: object) -> object:
    """Asked first, since the union would report one mistake for each of its types."""
    if isinstance(value, str):
        return _label.validate_python(value)
    if not isinstance(value, int | float) or not abs(value) <= _LARGEST:
        raise ValueError("should be a text, a number, or true or false")
    return value


_label: TypeAdapter[str] = TypeAdapter(Label, config=ConfigDict(defer_build=True))
OptionValue = Annotated[StrictStr | StrictBool | StrictInt | StrictFloat, BeforeValidator(_choosable)]
Chosen = dict[str, OptionValue]


class Option(Section):
    title: Label | None = None
    """The name that players see; by default, its key."""
    choices: list[OptionValue] = Field(min_length=1, max_length=limits.OPTION_CHOICES)
    """Texts, numbers, or true and false."""
    default: OptionValue
    """One of them; by default, the first."""

    @model_validator(mode="before")
    @classmethod
    def _first_is_the_default(cls, fields: Any) -> Any:
        match fields:
            case {"choices": [str() | int() | float() as first, *_]}:
                return {"default": first} | fields
            case dict():
                # The mistake in `choices` is the one to report.
                return {"default": 0} | fields
        return fields

    @model_validator(mode="after")
    def _can_be_chosen(self) -> Self:
        if self.find(self.default) is None:
            raise ValueError(f"`default` should be one of {self.listed()}")
        if len(set(map(str, self.choices))) < len(self.choices):
            raise ValueError("`choices` has the same one twice")
        return self

    def find(self, wanted: object) -> OptionValue | None:
        """2.0 finds 2, but 1 does not find true."""
        alike = (one for one in self.choices if isinstance(one, bool) == isinstance(wanted, bool))
        return next((one for one in alike if one == wanted), None)

    def listed(self) -> str:
        return ", ".join(str(one).lower() if isinstance(one, bool) else repr(one) for one in self.choices)


def choose(options: Mapping[str, Option], wanted: Mapping[str, object]) -> Chosen:
    """A value for every option. Raises ValueError if one that is wanted is not on offer."""
    for name, value in wanted.items():
        if name not in options:
            raise ValueError(f"options: this game has no option {name!r:.60}{suggest(name, options)}")
        if options[name].find(value) is None:
            raise ValueError(f"options.{name}: should be one of {options[name].listed()}")
    return refit(options, wanted)


def refit(options: Mapping[str, Option], earlier: Mapping[str, object]) -> Chosen:
    """What was chosen, as far as it is still on offer, and otherwise the defaults."""
    found = {name: option.find(earlier.get(name)) for name, option in options.items()}
    return {name: options[name].default if value is None else value for name, value in found.items()}
