"""Right answers to lessons 12 and 14 that differ from the solutions."""

import noclib


def test_an_error_may_name_the_topics_in_capitals():
    commands = {
        ("junos", "routes"): "show route",
        ("iosxr", "routes"): "show route ipv4",
        ("iosxe", "bgp"): "show ip bgp summary",
    }

    def command_for(os, topic):
        if (os, topic) not in commands:
            raise noclib.ToolError("Try Routes or BGP.")
        return commands[os, topic]

    verdict = noclib.check("command_for", command_for)
    assert verdict, verdict.message


def test_a_monthly_cost_may_be_rounded_to_cents():
    def monthly_cost(replies, questions_a_day):
        question = sum(noclib.cost(reply.model, reply.usage) for reply in replies)
        return round(question * questions_a_day * 30, 2)

    verdict = noclib.check("monthly_cost", monthly_cost)
    assert verdict, verdict.message
