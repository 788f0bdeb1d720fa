"""The handlers of the MCP server, whatever the transport."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

import seehear
from seehear.errors import SeehearError
from seehear.mcp.calls import Calls
from seehear.mcp.instructions import INSTRUCTIONS
from seehear.operations import Effects, all_tools
from seehear.operations.schemas import input_schema
from seehear.settings import Settings, load_settings

Context = ServerRequestContext[Any]


def listed_tools() -> list[types.Tool]:
    try:
        settings = load_settings()
    except SeehearError:
        # Each call then says what is wrong with the settings, where the model can read it.
        settings = Settings.model_construct()
    return [
        types.Tool(
            name=tool.name,
            description=tool.summary,
            input_schema=input_schema(tool, settings),
            annotations=_annotate(tool.effects),
        )
        for tool in all_tools().values()
        if tool.is_offered(settings)
    ]


def _annotate(effects: Effects) -> types.ToolAnnotations:
    return types.ToolAnnotations(
        read_only_hint=effects.read_only,
        # It means nothing for a tool that only reads, and every conversation pays for the list.
        destructive_hint=None if effects.read_only else effects.destructive,
        open_world_hint=effects.open_world,
    )


def build_server(calls: Calls) -> Server[Any]:
    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed_tools())

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        greeting = context.session.client_params
        client = greeting.client_info.name if greeting else None
        return await calls.answer(params.name, dict(params.arguments or {}), client, context.session.report_progress)

    # Some hosts ask for these whatever the server declares, and take an error for a dead server.
    async def list_resources(_: Context, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[])

    async def list_templates(_: Context, __: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def list_prompts(_: Context, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    return Server(
        "seehear",
        version=seehear.__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_list_prompts=list_prompts,
    )
