"""The quiz on frameworks."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "11": [
        Question(
            "The tool runner reaches `max_iterations`. How do you find out?",
            [
                Option("It raises an exception that names the limit", "It returns as usual."),
                Option(
                    "From the last `stop_reason`",
                    "It is still `tool_use`: the model had not finished.",
                    right=True,
                ),
                Option("The model says so", "The cap is in your program. The model never sees it."),
            ],
        ),
        Question(
            "An approval may take until tomorrow, and your program may restart. What helps most?",
            [
                Option(
                    "A graph with a checkpointer on disk",
                    "The paused run is saved, so another process can resume it.",
                    right=True,
                ),
                Option(
                    "A tool that waits in `input()` until someone answers",
                    "That suits a person at the keyboard. A restart loses the run.",
                ),
                Option("An MCP server", "It offers tools, and holds no conversation."),
            ],
        ),
        Question(
            "You serve your tools over MCP. What caps the number of turns?",
            [
                Option("The server, which counts the model's turns", "It sees calls, not turns."),
                Option("The protocol", "MCP says how to list and call tools. It has no loop."),
                Option(
                    "The host's loop",
                    "So keep checks, masking and the log in the server, which you control.",
                    right=True,
                ),
            ],
        ),
    ],
}
