"""What Codex writes that adds nothing to a timeline: bookkeeping, and twins of the items that are read."""

WORDLESS_RECORDS = frozenset(
    """
    compacted inter_agent_communication inter_agent_communication_metadata turn_context world_state
    """.split()  # noqa: SIM905
)
WORDLESS_EVENTS = frozenset(
    """
    agent_reasoning agent_reasoning_raw_content context_compacted dynamic_tool_call_request
    dynamic_tool_call_response entered_review_mode exited_review_mode guardian_assessment plan_update
    session_configured stream_error sub_agent_activity task_started thread_goal_updated thread_settings_applied
    token_count turn_aborted turn_diff turn_started undo_completed view_image_tool_call warning CollabAgentToolCall
    CommandExecution ContextCompaction DynamicToolCall EnteredReviewMode ExitedReviewMode Extension FileChange
    HookPrompt ImageGeneration ImageView McpToolCall Plan Reasoning SubAgentActivity WebSearch
    """.split()  # noqa: SIM905
)
WORDLESS_ITEMS = frozenset(
    """
    additional_tools compaction compaction_summary compaction_trigger context_compaction ghost_snapshot
    """.split()  # noqa: SIM905
)
