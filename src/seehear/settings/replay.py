from typing import Literal

from pydantic import Field

from seehear.settings.group import Group


class ReplaySettings(Group):
    """Conversations"""

    replay_scope: Literal["project", "all"] = Field(
        "project", description="Whose conversations an agent may read: its own project's, or all. Always redacted."
    )
