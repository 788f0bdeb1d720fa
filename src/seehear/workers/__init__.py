"""Running calls in subprocesses, for the interfaces that must answer in time."""

from seehear.workers.supervisor import Supervisor
from seehear.workers.tool_call import ToolCall

__all__ = ["Supervisor", "ToolCall"]
