"""The practice model: a small rule-based program that stands in for Claude offline.

It sees the request and nothing else, and it is no evidence of how Claude behaves.

    conversation  the messages, as questions and results
    toolbox       the tool definitions
    question      a question, as clauses and values (with `words` and `lexicon`)
    choosing      which tool a clause is after
    context       what a follow-up refers to
    surveys       questions about many things at once, or about health
    arguments     what goes in each field
    planning      which calls come next
    wording       a result, in words (with `phrases`, and `findings` for a survey)
    structured    a schema, filled from a text (with `extraction` and `patterns`)
    editing       the built-in text editor
    model         `respond`, which puts these together

It hands an incident over to `noclib.offline.runbook`.
"""

from .model import respond

__all__ = ["respond"]
