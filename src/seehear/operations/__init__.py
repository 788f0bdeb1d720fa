"""Declaring an operation once, for the command line, Python, MCP and the reference."""

from seehear.operations.budget import ResultBudget
from seehear.operations.parameters import CommaSeparated, NotOverMcp, TermList, from_setting
from seehear.operations.registry import all_tools, call_text, find_tool
from seehear.operations.tool import (
    CAPTURES_SCREEN,
    READS_FILES_OR_URLS,
    READS_LOCALLY,
    SHARES,
    Effects,
    Operation,
    Tool,
    tool,
    unless_screen_is_off,
)

__all__ = [
    "CAPTURES_SCREEN",
    "READS_FILES_OR_URLS",
    "READS_LOCALLY",
    "SHARES",
    "CommaSeparated",
    "Effects",
    "NotOverMcp",
    "Operation",
    "ResultBudget",
    "TermList",
    "Tool",
    "all_tools",
    "call_text",
    "find_tool",
    "from_setting",
    "tool",
    "unless_screen_is_off",
]
