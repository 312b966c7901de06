"""Start here."""

from typing import Any

from noclib.course.exercise import brief, exercise, expect, fail
from noclib.course.trial import attempt


@exercise(
    "00",
    main_path=True,
    praise="The check tried six pings, and most were not shown to you. Every check works so.",
    hints=[
        'Compare `result["received"]` with 0, and with `result["sent"]`.',
        'Start with `if result["received"] == 0: return "down"`. Two more cases are left.',
    ],
    solution="""
        def link_health(result):
            if result["received"] == 0:
                return "down"
            if result["received"] < result["sent"]:
                return "degraded"
            return "up"
    """,
)
def link_health(answer: Any) -> None:
    cases = [(3, 3, "up"), (3, 0, "down"), (3, 2, "degraded"), (10, 3, "degraded"), (1, 1, "up")]
    for sent, received, health in [*cases, (10, 9, "degraded")]:
        got = attempt(answer, {"sent": sent, "received": received})
        expect(
            got is not None,
            "no_return",
            "For {received} of {sent} packets, your function returned `None`. "
            "Each case needs a `return`: `print` only shows a value.",
            sent=sent,
            received=received,
        )
        if got != health:
            fail(
                f"missed_{health}",
                '{received} of {sent} packets came back, which is `"{health}"`. You gave `{got}`.',
                sent=sent,
                received=received,
                health=health,
                got=brief(got),
            )
