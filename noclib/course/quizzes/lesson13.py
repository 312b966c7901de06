"""The quiz on scoring an assistant."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "13": [
        Question(
            'The assistant ends with "I have mended the fault". What shows that it has?',
            [
                Option("Its write tool returned no error", "A wrong change returns none either."),
                Option(
                    "The network's final state",
                    "Code can test that, and the assistant's words cannot alter it.",
                    right=True,
                ),
                Option("A second model that reads the answer", "It would only read the claim."),
            ],
        ),
        Question(
            "A new prompt lifts your score from 15 to 17 of 20. What do you know?",
            [
                Option("That the prompt is 10 points better", "Chance alone moves it that far."),
                Option("That the prompt makes no difference", "It may. You cannot tell yet."),
                Option(
                    "Little: run more incidents",
                    "Run both versions on the same incidents, and on many more of them.",
                    right=True,
                ),
            ],
        ),
        Question(
            "You tuned your assistant until seed 0 scored 100%. Which score do you report?",
            [
                Option(
                    "One from a new seed",
                    "Only incidents that you have not tuned on stand for tomorrow's.",
                    right=True,
                ),
                Option("Seed 0's, as you know it best", "You fitted the assistant to those."),
                Option("The best of ten different seeds", "The best of ten is mostly luck."),
            ],
        ),
    ],
}
