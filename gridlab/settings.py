"""How a setting is declared: its range, default and help stand once, for every front end."""

from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from gridlab.errors import GridlabError


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    fresh: bool = False,
    advanced: bool = False,
    when: dict[str, Any] | None = None,
    unset: str = "auto",
    **limits: Any,
) -> Any:
    """Declare a setting. A `fresh` one cannot change during a run; None is shown as `unset`.

    With `when`, it has an effect only while the named settings have the given values.
    """
    extra: dict[str, Any] = {
        "fresh": fresh,
        "advanced": advanced,
        "when": when or {},
        "unset": unset,
    }
    return Field(default, title=title, description=help, json_schema_extra=extra, **limits)


def marked(model: type[BaseModel], name: str, mark: Literal["fresh", "advanced"]) -> bool:
    extra = model.model_fields[name].json_schema_extra
    return isinstance(extra, dict) and bool(extra[mark])


def options_of(field: FieldInfo) -> tuple[str, ...]:
    """The words that a setting can be, if it is a choice between words."""
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal:
            return get_args(kind)
    return ()


class Settings(BaseModel):
    """Validated, immutable settings whose errors name the setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise GridlabError(" ".join(map(cls._explain, error.errors()))) from None

    @classmethod
    def declared(cls) -> dict[str, FieldInfo]:
        """The fields that users set, which are those with a title."""
        return {name: field for name, field in cls.model_fields.items() if field.title}

    @classmethod
    def asked(cls, **given: Any) -> Self:
        """From the arguments that someone gave, some of which may imply others."""
        return cls.of(**given)

    @classmethod
    def _explain(cls, problem: Any) -> str:
        if problem["type"] == "value_error":
            return str(problem["ctx"]["error"])
        name = str(problem["loc"][0])
        title = f"{cls.model_fields[name].title} ({name})" if name in cls.model_fields else name
        rule = problem["msg"].removeprefix("Input ")
        return f"{title} cannot be {problem['input']!r}: it {rule[0].lower()}{rule[1:]}."

    def changed(self, **changes: Any) -> Self:
        return self.of(**dict(self) | changes)

    def applies(self, name: str) -> bool:
        """Whether a setting has any effect beside the others."""
        extra: Any = type(self).model_fields[name].json_schema_extra
        return all(getattr(self, other) == value for other, value in extra["when"].items())

    @classmethod
    def unset(cls, name: str) -> str:
        """What None stands for in a setting."""
        extra: Any = cls.model_fields[name].json_schema_extra
        return extra["unset"]

    def shown(self, name: str) -> str:
        """A setting's value, for people."""
        match value := getattr(self, name):
            case None:
                return self.unset(name)
            case bool():
                return "yes" if value else "no"
            case float():
                return f"{value:.6g}"
            case tuple():
                return "×".join(map(str, value))
        return str(value)

    def differences(self, other: "Settings") -> dict[str, Any]:
        """The values of `other` that are not these."""
        return {name: value for name, value in other if getattr(self, name) != value}
