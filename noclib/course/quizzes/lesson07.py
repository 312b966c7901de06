"""The quiz on structured output."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "07": [
        Question(
            "Your class says `le=100`, and you use `messages.parse`. What stops a value of 250?",
            [
                Option(
                    "The API, while the model writes",
                    "It enforces the shape. The bound reaches it only as words in a description.",
                ),
                Option(
                    "pydantic, on your computer",
                    "The SDK validates the reply with your class, and raises `ValidationError`.",
                    right=True,
                ),
                Option("Nothing", "With a strict tool you must check. `parse` checks for you."),
            ],
        ),
        Question(
            "A record passed validation, and its `device` is `pe1-hni`. What do you know?",
            [
                Option("The alarm names that device", "A model can misread or guess. Compare."),
                Option(
                    "That device is in your inventory",
                    "The schema knows nothing of your inventory. Look the name up.",
                ),
                Option(
                    "The field holds text",
                    "That is all that `str` asks. A valid shape is not a true value.",
                    right=True,
                ),
            ],
        ),
        Question(
            'A reply stops with `max_tokens`, and its text ends in `"loss_percent": 4`. What now?',
            [
                Option(
                    "Send again with a higher limit",
                    "Only a finished reply is a record.",
                    right=True,
                ),
                Option(
                    "Add the closing brace, and validate it",
                    "It would pass, and the 4 may have been the start of 40.",
                ),
                Option("Use a strict tool instead", "A strict call can be cut off too."),
            ],
        ),
    ],
}
