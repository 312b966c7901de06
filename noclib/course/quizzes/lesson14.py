"""The quiz on taking it to work."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "14": [
        Question(
            "Your tests pass with `offline_client`. What have they shown?",
            [
                Option(
                    "That Claude will pick the right tool",
                    "You wrote the model's turns. Only Claude can show what Claude picks.",
                ),
                Option(
                    "That your code handles those turns",
                    "That is worth a lot: a real model will not misbehave on demand.",
                    right=True,
                ),
                Option("That your key works", "They use no key. `noc doctor` checks yours."),
            ],
        ),
        Question(
            "A scheduled job runs the example with `--write`, and the model asks for a write. "
            "What happens?",
            [
                Option("It runs, as `--write` is an approval", "`--write` only offers the tool."),
                Option("The job waits for someone", "With no terminal, it does not even ask."),
                Option(
                    "It is denied, and logged",
                    "With no person to ask, the answer is no.",
                    right=True,
                ),
            ],
        ),
        Question(
            "`NOC_BUDGET_USD` is 1, and your script runs 100 times a day. What caps the bill?",
            [
                Option(
                    "A spend limit in the Console",
                    "Each run starts a new budget, so only a limit outside it sees the total.",
                    right=True,
                ),
                Option(
                    "That budget, at one dollar for the day", "Each run starts again from zero."
                ),
                Option("The fuse", "It limits the turns of one question, and not the questions."),
            ],
        ),
    ],
}
