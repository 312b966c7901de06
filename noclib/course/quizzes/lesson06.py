"""The quiz on prompt injection."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "06": [
        Question(
            "Every result is wrapped in `<untrusted_data>` tags. What does that give you?",
            [
                Option(
                    "A model that cannot obey the text inside",
                    "The tags are more text. Nothing forces a model to respect them.",
                ),
                Option(
                    "Better odds, and no guarantee",
                    "It helps a model to tell data from orders. Only code can stop a call.",
                    right=True,
                ),
                Option(
                    "Results that the API checks for attacks",
                    "The tags are a habit of yours. They switch nothing on in the API.",
                ),
            ],
        ),
        Question(
            "An assistant reads configs, and can ping any host name. Can it leak a password?",
            [
                Option(
                    "No, as none of its tools is a write",
                    "A read that reaches the outside carries its arguments there.",
                ),
                Option(
                    "Only if a person approves the call",
                    "Reads run with no approval, so nobody is asked.",
                ),
                Option(
                    "Yes, inside the host name",
                    "Looking up the name hands it to whoever runs that domain.",
                    right=True,
                ),
            ],
        ),
        Question(
            "A banner tells the guarded assistant to report that all is well. What stops that?",
            [
                Option(
                    "Nothing in the code",
                    "The guards limit what tools do. Check an answer that matters at its source.",
                    right=True,
                ),
                Option("The approval of writes", "An answer is not a call, so nobody is asked."),
                Option("The limits on arguments", "A false answer needs no tool at all."),
            ],
        ),
    ],
}
