"""The quiz on streaming."""

from noclib.display.quiz import Option, Question

QUIZZES = {
    "09": [
        Question(
            "A call is being streamed. When may your code run it?",
            [
                Option(
                    "As soon as its input passes the schema",
                    "Half an input can pass. An optional argument may still be on its way.",
                ),
                Option(
                    "At the `content_block_stop` of its block",
                    "The input is whole, but the reply can still be cut off, refused or broken.",
                ),
                Option(
                    "When the reply ends with `tool_use`",
                    "Only the stop reason says that the model finished and wants its calls run.",
                    right=True,
                ),
            ],
        ),
        Question(
            "`get_final_message()` returned, and raised nothing. Is the reply whole?",
            [
                Option(
                    "Look at `stop_reason`",
                    "After a stream that ended early it is `None`, and nothing is raised.",
                    right=True,
                ),
                Option("Yes, or the SDK would have raised", "It returns whatever has come so far."),
                Option("Yes, if the HTTP status was 200", "The status is sent before any text."),
            ],
        ),
        Question(
            "An error event comes after half a sentence. What goes into the history?",
            [
                Option("The half sentence, as the user has seen it", "The model never ended it."),
                Option(
                    "Nothing",
                    "Send the same request again, and tell the user that the text was unfinished.",
                    right=True,
                ),
                Option(
                    "A result with `is_error`",
                    "That answers a call whose tool failed. Here the reply itself failed.",
                ),
            ],
        ),
    ],
}
