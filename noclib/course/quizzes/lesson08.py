"""The quiz on cost and caching."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "08": [
        Question(
            "A long run with no cache takes twice as many turns. What happens to its total input?",
            [
                Option("It stays about the same", "Every request is paid for, and there are more."),
                Option(
                    "It doubles, as the turns do",
                    "That needs requests of one size. Each is longer than the one before.",
                ),
                Option(
                    "It nearly quadruples",
                    "There are twice as many requests, and on average they are twice as long.",
                    right=True,
                ),
            ],
        ),
        Question(
            "Each request writes to the cache, and none reads from it. What is the likely cause?",
            [
                Option(
                    "A clock in `system`",
                    "The start differs each time, so nothing matches, and you pay extra to write.",
                    right=True,
                ),
                Option("The prompt is under the minimum", "Then nothing would be written either."),
                Option("The history grows", "Appending is safe: the start stays the same."),
            ],
        ),
        Question(
            "`input_tokens` is 10, cache writes are 200 and reads 3,000. How long was the prompt?",
            [
                Option("10 tokens: the rest is not sent", "All of it is sent, and all is billed."),
                Option(
                    "3,210 tokens",
                    "The three fields are parts of one prompt, each at its own price.",
                    right=True,
                ),
                Option("210 tokens, as reads are free", "Reads are cheap, but they do count."),
            ],
        ),
    ],
}
