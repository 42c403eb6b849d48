"""Parameters, declared once.

A declaration gives the validation, the ROS descriptor, the key of `--set`, the tuner's range
and the row in the docs. Nested settings are addressed with dots: `supervisor.max_tilt`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from neural_ctrl_ros.support.errors import InputError, suggestion

S = TypeVar("S", bound="Settings")
_MAX_DOTS = 16  # in a name


class Settings(BaseModel):
    """Immutable, finite, and without unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_boolean_as_number(cls, data: Any) -> Any:
        for name, value in data.items() if isinstance(data, dict) else ():
            field = cls.model_fields.get(name) if isinstance(value, bool) else None
            if field and field.annotation in (int, float):
                raise ValueError(f"{name} is {value}: should be a number")
        return data


def parameter(
    default: Any,
    meaning: str,
    unit: str = "",
    within: tuple[float, float] | None = None,
    *,
    tune: tuple[float, float] | None = None,
) -> Any:
    """Declare a field. `within` is what is accepted, `tune` where a tuner should search."""
    low, high = within or (None, None)
    extra: dict[str, Any] = {"unit": unit, "within": within, "tune": tune}
    return Field(default, description=meaning, ge=low, le=high, json_schema_extra=extra)


@dataclass(frozen=True)
class Declaration:
    name: str
    value: Any
    meaning: str
    unit: str
    within: tuple[float, float] | None
    tune: tuple[float, float] | None
    choices: tuple[str, ...]


def declarations(settings: Settings, prefix: str = "") -> Iterator[Declaration]:
    """Every leaf of `settings`, under its dotted name."""
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if isinstance(value, Settings):
            yield from declarations(value, f"{prefix}{name}.")
            continue
        extra: Any = field.json_schema_extra or {}
        yield Declaration(
            prefix + name,
            value,
            field.description or "",
            extra.get("unit", ""),
            extra.get("within"),
            extra.get("tune"),
            get_args(field.annotation) if get_origin(field.annotation) is Literal else (),
        )


def flatten(settings: Settings) -> dict[str, Any]:
    return {item.name: item.value for item in declarations(settings)}


def validated(cls: type[S], data: Any, source: str) -> S:
    """`data` as settings, or an error that names `source`, the field and the fix."""
    try:
        return cls.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing; the spelling is the cause.
        problems = sorted(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_explain(cls, problems[0])}") from None


def changed(settings: S, changes: Mapping[str, Any], source: str) -> S:
    """A copy of `settings` with `changes`, whose keys may be dotted and whose values nested."""
    data = settings.model_dump()
    _merge(data, changes, source)
    return validated(type(settings), data, source)


def _merge(data: dict[str, Any], changes: Mapping[str, Any], source: str) -> None:
    for key, value in changes.items():
        if str(key).count(".") > _MAX_DOTS:
            raise InputError(f"{source}: '{key:.60}' has more than the limit of {_MAX_DOTS} dots")
        head, _, rest = str(key).partition(".")
        inner = {rest: value} if rest else value
        if isinstance(inner, Mapping):
            if not isinstance(data.get(head), dict):
                data[head] = {}
            _merge(data[head], inner, source)
        else:
            data[head] = inner


def _explain(cls: type[BaseModel], problem: Any) -> str:
    location = problem["loc"]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:]
    if problem["type"] == "extra_forbidden":
        fix = suggestion(f"{location[-1]!s:.200}", _siblings(cls, location))
        return f"unknown name '{field:.200}': {fix}"
    if problem["type"] == "missing":
        return f"'{field}' is missing: add it"
    if problem["type"].startswith("union_tag"):
        context = problem["ctx"]
        if "tag" not in context:
            return f"{field}: {context['discriminator']} is missing: add it"
        known = context["expected_tags"].replace("'", "").split(", ")
        fix = suggestion(context["tag"][:200], known)
        return f"{field}: {context['discriminator']} is '{context['tag']:.60}': {fix}"
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "model_type":
        message = "should be a group of 'name: value' entries"
    if isinstance(problem["input"], dict):
        return f"{field}: {message}" if field else message
    given = "empty" if problem["input"] is None else f"{problem['input']!r:.60}"
    return f"{field or 'the content'} is {given}: {message}"


def _siblings(cls: type[BaseModel], location: tuple[Any, ...]) -> set[str]:
    """The names that are valid where `location` ends."""
    models = [cls]
    for part in location[:-1]:
        fields = [model.model_fields[part] for model in models if part in model.model_fields]
        tagged = [m for m in models if any(f.default == part for f in m.model_fields.values())]
        models = [m for field in fields for m in _models_in(field.annotation)] or tagged or models
    return {name for model in models for name in model.model_fields}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    is_class = get_origin(annotation) is None and isinstance(annotation, type)
    if is_class and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
