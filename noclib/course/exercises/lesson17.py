"""Evidence: images, search results and citations."""

import base64
from typing import Any

from anthropic.types import CitationsSearchResultLocation, TextBlock

from noclib.agent.blocks import search_result
from noclib.course.checking.exercise import brief, exercise, expect
from noclib.course.checking.trial import Json, attempt, expect_accepted, opening
from noclib.course.review import draw_traffic
from noclib.display.quiz import Option, Question

FANS = ["Check the fans.", "Above 70 degrees, move the traffic.", "Then call the site."]
POWER = ["Check both feeds.", "The batteries last 180 minutes."]


def _answered(call_id: str, result: Json) -> list[Json]:
    call = {"type": "tool_use", "id": call_id, "name": "look", "input": {}}
    turns = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    return [*opening(), *turns]


def _citation(source: str, start: int, end: int, quote: str) -> CitationsSearchResultLocation:
    return CitationsSearchResultLocation(
        type="search_result_location",
        source=source,
        title=None,
        search_result_index=0,
        start_block_index=start,
        end_block_index=end,
        cited_text=quote,
    )


@exercise(
    "17",
    main_path=True,
    praise="The model gets the picture as a picture, and the exact figures as text.",
    hints=[
        "`content` is a list of two dicts: a `text` block and an `image` block.",
        "`base64.b64encode(png)` gives bytes. Add `.decode()` to get the text for `data`.",
    ],
    solution="""
        def graph_result(call_id, png, caption):
            data = base64.b64encode(png).decode()
            source = {"type": "base64", "media_type": "image/png", "data": data}
            content = [{"type": "text", "text": caption}, {"type": "image", "source": source}]
            return {"type": "tool_result", "tool_use_id": call_id, "content": content}
    """,
)
def graph_result(answer: Any) -> None:
    for call_id, peak in [("toolu_a", 310), ("toolu_b", 720)]:
        png, caption = draw_traffic({"09:00": 5, "10:00": peak}, "eth1"), f"Peak: {peak} Mbit/s"
        result = attempt(answer, call_id, png, caption)
        content = result.get("content") if isinstance(result, dict) else None
        expect(
            isinstance(content, list) and all(isinstance(block, dict) for block in content),
            "not_blocks",
            "Return a `tool_result` dict whose `content` is a list of blocks. If you turn that "
            "list into JSON text, the model gets letters and no picture.",
        )
        sources = [block.get("source") for block in content or [] if block.get("type") == "image"]
        expect(
            len(sources) == 1 and isinstance(sources[0], dict),
            "no_image",
            'The content needs one block with `"type": "image"`, whose `source` is a dict.',
        )
        data = sources[0].get("data")
        expect(
            not isinstance(data, bytes),
            "still_bytes",
            "Your `data` is bytes, which JSON cannot hold. Encode as base64, then `.decode()`.",
        )
        expect(
            data == base64.b64encode(png).decode(),
            "wrong_data",
            "`data` must be the base64 of `png`, with nothing around it. Yours starts `{got}`.",
            got=brief(str(data)[:12]),
        )
        expect(
            any(block.get("text") == caption for block in content or []),
            "no_caption",
            "Add `caption` as a text block. From the picture, a model can only estimate a figure.",
        )
        expect_accepted(_answered(call_id, result))


@exercise(
    "17",
    main_path=True,
    praise="Each line of the page can now be cited by itself.",
    hints=[
        '`page["text"].splitlines()` gives the lines. Keep a line only if `line.strip()` is true.',
        'Make each line `{"type": "text", "text": line}`, and put that list under `content`.',
    ],
    solution="""
        def as_search_result(page):
            lines = [line for line in page["text"].splitlines() if line.strip()]
            return {
                "type": "search_result",
                "source": page["source"],
                "title": page["title"],
                "content": [{"type": "text", "text": line} for line in lines],
                "citations": {"enabled": True},
            }
    """,
)
def as_search_result(answer: Any) -> None:
    for name, lines, gap in [("fans", FANS, "\n"), ("power", POWER, "\n\n  \n")]:
        page = {"source": f"wiki/{name}", "title": name.title(), "text": gap.join(lines)}
        got = attempt(answer, dict(page))
        expect(
            isinstance(got, dict) and got.get("type") == "search_result",
            "not_a_search_result",
            'Return one dict, with `"type": "search_result"`. You returned `{got}`.',
            got=brief(got),
        )
        content = got.get("content")
        content = content if isinstance(content, list) else []
        texts = [block.get("text") if isinstance(block, dict) else None for block in content]
        expect(
            all(str(text).strip() for text in texts),
            "blank_line",
            "One of your blocks is blank. Leave out empty lines, and lines of spaces too.",
        )
        expect(
            texts == lines,
            "not_by_line",
            "`content` needs one text block for each line, in order. Yours is `{got}`.",
            got=brief(got.get("content")),
        )
        expect(
            all(got.get(key) == page[key] for key in ("source", "title")),
            "wrong_source",
            "Copy `source` and `title` from the page. They are how a reader finds it again.",
        )
        expect(
            got.get("citations") == {"enabled": True},
            "citations_off",
            'Citations are off unless you ask. Add `"citations": {{"enabled": True}}`.',
        )
        result = {"type": "tool_result", "tool_use_id": "toolu_a", "content": [got]}
        expect_accepted(_answered("toolu_a", result))


@exercise(
    "17",
    main_path=True,
    praise="A citation passes only if that page says those words, in that place.",
    hints=[
        'Find the page whose `"source"` is `citation.source`. If there is none, return `False`.',
        "A slice never complains about its ends, so test `0 <= start < end <= len(lines)` first. "
        "Then join `lines[start:end]`, and compare.",
    ],
    solution="""
        def citation_holds(citation, pages):
            start, end = citation.start_block_index, citation.end_block_index
            for page in pages:
                lines = [block["text"] for block in page["content"]]
                if page["source"] == citation.source and 0 <= start < end <= len(lines):
                    return squeeze("".join(lines[start:end])) == squeeze(citation.cited_text)
            return False
    """,
)
def citation_holds(answer: Any) -> None:
    pages = [search_result("fans", "Fans", FANS).data, search_result("power", "Power", POWER).data]

    def holds(source: str, start: int, end: int, quote: str) -> bool:
        try:
            got = attempt(answer, _citation(source, start, end, quote), pages)
        except (IndexError, KeyError, StopIteration):
            if source in ("fans", "power") and 0 <= start < end <= len(POWER):
                raise
            got = None
        expect(
            isinstance(got, bool),
            "no_verdict",
            "Return `True` or `False`, even for a page or a line that does not exist.",
        )
        return bool(got)

    expect(
        holds("fans", 1, 2, FANS[1]),
        "true_refused",
        "You refused a true citation. Blocks count from 0, and the end is left out, as in a slice.",
    )
    expect(
        holds("fans", 2, 3, FANS[2]),
        "last_line_refused",
        "You refused a true citation of a page's last block. The end is left out, so it may equal "
        "the number of blocks.",
    )
    expect(
        holds("power", 1, 2, POWER[1]) and not holds("gone", 0, 1, FANS[0]),
        "wrong_page",
        "Find the page by `citation.source`. Its place in `pages` may have changed, or it may be "
        "gone.",
    )
    expect(
        all(holds("fans", 0, 3, gap.join(FANS)) for gap in ("", " ", "\n")),
        "several_lines",
        "A citation may span several blocks. Join them all, and `squeeze` both sides.",
    )
    expect(
        not holds("fans", 1, 2, FANS[1].replace("70", "90"))
        and not holds("fans", 1, 2, "move the traffic.")
        and not holds("fans", 0, 1, FANS[2]),
        "misquote_passed",
        "You passed a quote that is not the whole of the cited lines. Compare with `==`: half a "
        "sentence can leave out its condition.",
    )
    expect(
        not holds("fans", 1, 2, f"{FANS[1]} Then reboot.")
        and not holds("fans", 1, 2, f"Never do this: {FANS[1]}"),
        "words_added",
        "You passed a quote that holds the cited lines, and also words that the page does not "
        "have. Compare with `==`.",
    )
    expect(
        not any(holds("fans", *at) for at in [(2, 9, FANS[2]), (1, 1, ""), (-1, 3, FANS[2])]),
        "range_passed",
        "You passed a range that is empty, or reaches outside the page. A slice hides that.",
    )


@exercise(
    "17",
    main_path=True,
    praise="Every number in a sentence must now stand in one of that sentence's quotes.",
    hints=[
        "`block.citations` is `None` when there are none, so loop over `block.citations or []`.",
        "Collect `numbers_in(citation.cited_text)` for every citation. Return the numbers of "
        "`block.text` that are not among them.",
    ],
    solution="""
        def unbacked_numbers(block):
            quoted = []
            for citation in block.citations or []:
                quoted += numbers_in(citation.cited_text)
            return [number for number in numbers_in(block.text) if number not in quoted]
    """,
)
def unbacked_numbers(answer: Any) -> None:
    def found(text: str, *quotes: str) -> Any:
        cited: Any = [_citation("wiki", 0, 1, quote) for quote in quotes] or None
        return attempt(answer, TextBlock(type="text", text=text, citations=cited))

    got = found("Move it at 90 degrees.", FANS[1])
    expect(
        got == ["90"],
        "wrong_numbers",
        "The sentence says 90 and its quote says 70, so return `['90']`. You returned `{got}`.",
        got=brief(got),
    )
    expect(
        found("At 70 degrees, you have 180 minutes.", FANS[1], POWER[1]) == [],
        "quote_missed",
        "A block can have several citations. A number is backed if any one of them holds it.",
    )
    expect(
        found("You have 80 minutes.", POWER[1]) == ["80"],
        "part_of_a_number",
        'You took 180 as evidence for 80, since `"80" in "180"` is true. Compare whole numbers.',
    )
    expect(
        found("It was 75 degrees at 03:10.") == ["75", "03:10"],
        "uncited_passed",
        "In a block with no citations, no number is backed. Return them all, in order.",
    )


QUIZ = [
    Question(
        "The review needs a link's exact peak. Where should it come from?",
        [
            Option("From the model's reading of the graph", "That is an estimate from pixels."),
            Option("From a citation of the image", "An image cannot be cited."),
            Option(
                "From the samples, by your code",
                "Code works out the figure. The picture shows the shape.",
                right=True,
            ),
        ],
    ),
    Question(
        "A citation matches the page that your tool sent. What does that prove?",
        [
            Option(
                "That those words were on that page",
                "And no more. The page may be old, and the sentence may say something else.",
                right=True,
            ),
            Option("That the sentence beside it is true", "The model wrote that sentence."),
            Option("That the runbook still says so today", "Your tool may have sent an old copy."),
        ],
    ),
    Question(
        "A page of 40 lines goes out as one text block. What can a citation quote?",
        [
            Option("Any one sentence", "That is so for a text `document`, not a search result."),
            Option(
                "All 40 lines at once",
                "A block is the least that can be cited. Smaller blocks give sharper evidence.",
                right=True,
            ),
            Option("Nothing, as the block is too long", "It can be cited, but only whole."),
        ],
    ),
]
