"""The quiz on real routers."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "12": [
        Question(
            "You move the assistant from the simulator to the lab. What changes in its loop?",
            [
                Option("It needs a turn to log in", "The tool logs in. The model never sees that."),
                Option(
                    "It has to parse the routers' own text",
                    "The lab's `show` returns the same rows as the simulator's.",
                ),
                Option(
                    "Nothing",
                    "The model sees definitions and results, and those keep their shape.",
                    right=True,
                ),
            ],
        ),
        Question(
            "A write returned no error, and the very next ping is lost. What do you know?",
            [
                Option(
                    "Too little: test again",
                    "Routers need some seconds to agree on new routes. Try for a bounded time.",
                    right=True,
                ),
                Option("The cure was the wrong one", "It may be. But a right one takes time too."),
                Option("The write should be sent again", "It has run. A repeat needs a new yes."),
            ],
        ),
        Question(
            "With `--network real` on Claude, which of these leaves your building?",
            [
                Option("The SSH password", "The tool uses it, and it is in no result."),
                Option(
                    "What `show` returns",
                    "A result goes to the model: names, addresses, descriptions. Ask first.",
                    right=True,
                ),
                Option(
                    "Nothing, as the tools run on your computer",
                    "They run there, and their results are sent on.",
                ),
            ],
        ),
    ],
}
