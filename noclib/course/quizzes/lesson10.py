"""The quiz on the text editor."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "10": [
        Question(
            "The text editor is a built-in tool. Which part of it is built in?",
            [
                Option("The code that opens and saves files", "That is yours, on your computer."),
                Option(
                    "Its definition",
                    "Claude knows the commands and their fields. Your code does all the work.",
                    right=True,
                ),
                Option(
                    "A safe folder", "The API knows nothing of your folders. Confine each path."
                ),
            ],
        ),
        Question(
            "`old_str` is in the file twice. What should `str_replace` do?",
            [
                Option("Replace the first of the two", "The model may have meant the second."),
                Option("Replace both", "That may change a port that nobody asked about."),
                Option(
                    "Return an error",
                    "Nothing changes, and the model can try again with more of the text.",
                    right=True,
                ),
            ],
        ),
        Question(
            "A path has no `..` in it and is not absolute. Can it lead out of the folder?",
            [
                Option(
                    "Yes, through a link",
                    "Its spelling cannot tell you. Resolve it, and look at where it ends.",
                    right=True,
                ),
                Option("No, those are the only two ways out", "A link can point anywhere."),
                Option("Only on Windows", "Linux and macOS have links too."),
            ],
        ),
    ],
}
