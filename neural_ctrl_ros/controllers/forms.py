"""A law from a paper has two forms, and the control loop runs only the field form."""

from typing import Any, Literal

from pydantic import field_validator

from neural_ctrl_ros.controllers.interface import Gains, LearningGains
from neural_ctrl_ros.support.settings import parameter


class FieldGains(Gains):
    """The base of the parameters of a paper's law, or of a paper's baseline."""

    form: Literal["field"] = parameter("field", "the paper form runs only in `neural-ctrl papers`")

    @field_validator("form", mode="before")
    @classmethod
    def _refuse_paper_form(cls, form: Any) -> Any:
        if form == "paper":
            raise ValueError(
                "the paper's gains assume no delay and diverge with a real vehicle's; "
                "use form=field, or see the paper form with `neural-ctrl papers`"
            )
        return form


class LearningFieldGains(FieldGains, LearningGains):
    """Likewise, for a law that has `learning`."""
