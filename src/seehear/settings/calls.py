from pydantic import Field

from seehear.settings.group import Group


class CallSettings(Group):
    """Calls"""

    call_budget_seconds: float = Field(45, gt=0, description="An MCP call answers within this time.")
    max_result_tokens: int = Field(9000, ge=500, description="Text and images in one MCP result.")
    max_text_chars: int = Field(12000, ge=1000, description="Text in one MCP result.")
    stall_seconds: float = Field(180, gt=0, description="A background call that shows no progress this long is ended.")
    worker_idle_seconds: float = Field(300, gt=0, description="An idle worker exits after this, freeing its models.")
    allow_uploads: bool = Field(False, description="Let sound and pictures go to endpoints off this machine.")
    cache_mb: float = Field(2000, ge=0, description="Frames and cached results beyond this are deleted, oldest first.")
    cached_media: int = Field(0, ge=0, description="How many media keep their frames and sheets. 0 is all that fit.")
    verbose: bool = Field(False, description="Log a line to stderr for every swallowed error and every fallback.")
