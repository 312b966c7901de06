"""The runbook that the practice model follows to work an incident.

It is a rule-based baseline, and no evidence of how Claude behaves. It sees the request and nothing
else: it knows no device, address or healthy value until a tool's result shows it.

    picture    the results, as routers, ports and cables
    checks     each fault's sign, conclusion and cure
    procedure  what to read, when to mend, and what to say at the end
    replay     `follow`, which finds the procedure's next step from the conversation
"""

from .replay import follow

__all__ = ["follow"]
