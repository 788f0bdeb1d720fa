"""The events that dsh writes, in any release up to 0.2.1. Others come from plugins or later releases."""

KNOWN_EVENTS = frozenset(
    """
    session reasoning-chunks text-chunks tool-call-chunks agent-preset/selected agent/inbox/spliced approval/asked
    approval/decided approval/policy assistant/attempt assistant/chunk assistant/message command/done command/run
    compaction/end compaction/prune compaction/start compaction/summary deliverables/presented developer/message
    feedback/message-delete feedback/message-put feedback/record goal/change hook/invoked hook/result image/offload
    job/registered job/settled llm/retry llm/retry-started model/selection permission/preset plan/mode
    request/context request/header sandbox/mode schedule/change session-log-deepseek/delivery-accepted
    session/end-seed session/title session/title-llm-request step/end step/start subagent/catalog
    subagent/descriptor subagent/model-selection-policy system/message team/member team/message/delivered
    team/message/queued team/task todo/write tool-workflow/agent-end tool-workflow/agent-start tool-workflow/run-end
    tool-workflow/run-start tool/call tool/code-dispatch tool/code-dispatch-start tool/ptc-dispatch
    tool/ptc-dispatch-start tool/result turn/end turn/start user/message web/deepseek-search-llm-request
    working-directory/change workspace/changes
    """.split()  # noqa: SIM905
)
