"""`seehear doctor`: what works on this machine, and how to mend what does not."""

from typing import TypedDict

import seehear
from seehear.doctor import CheckState
from seehear.operations import tool
from seehear.result import MissingPart, MissingPartData, Result, ResultData


class CheckData(TypedDict):
    part: str
    state: CheckState
    detail: str


class DoctorData(ResultData):
    version: str
    system: str
    checks: list[CheckData]
    missing: list[MissingPartData]


@tool(command="doctor", offered=False)
def doctor() -> Result[DoctorData]:
    """Check the libraries, models, display, sound and agents, and give the step that mends each fault.

    The report holds no key, password or user folder, so it can be pasted into a bug report. Nothing is downloaded.
    """
    from seehear.doctor.report import describe_system, run_checks

    system = describe_system()
    checks = run_checks()
    faults = [MissingPart(check.part, check.detail).as_data() for check in checks if check.state == "fault"]
    width = max(len(check.part) for check in checks)
    lines = [f"{check.state.replace('fault', 'FAULT'):5}  {check.part:{width}}  {check.detail}" for check in checks]
    verdict = f"To mend: {', '.join(dict.fromkeys(fault['part'] for fault in faults))}." if faults else "No faults."
    data: DoctorData = {
        "status": "partial" if faults else "complete",
        "version": seehear.__version__,
        "system": system,
        "checks": [{"part": check.part, "state": check.state, "detail": check.detail} for check in checks],
        "missing": faults,
    }
    return Result(data, "\n".join([f"seehear {seehear.__version__} on {system}", "", *lines, "", verdict]))
