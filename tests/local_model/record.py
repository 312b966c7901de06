"""Record the failures that `noclib.replay` plays. From the top of a checkout:

uv run --group local-model python -m tests.local_model.record
"""

import json
import os
import shutil
import sys

import httpx2

import noclib
from noclib.course.recordings import RECORDINGS, small_tools

from .server import SMALL, llama_server, serve

# Each recording's question, its limits, and the status that shows the failure.
CASES = {
    "endless_calls": ("Look up the device pe9-hni.", {"max_turns": 4}, "turn_limit"),
    "cut_off_call": ("Look up the device pe1-hni.", {"max_tokens": 24}, "truncated"),
    "no_call": ("What OS does the device pe1-hni run?", {}, "answered"),
}


def record(question, limits, status):
    responses = []
    options = {"model": SMALL, "max_tokens": 100, **limits}
    with httpx2.Client(trust_env=False, event_hooks={"response": [responses.append]}) as http:
        client = noclib.connect().with_options(http_client=http, max_retries=0)
        run = noclib.Agent(client, small_tools(), **options).run(question)
        if run.status != status:
            sys.exit(f"{question!r} ended as {run.status}, not {status}. Nothing was written.")
        version = http.get(client.base_url.join("/props")).json()["build_info"]
    return {
        "server": f"llama.cpp {version}",
        "agent": options,
        "question": question,
        "tools": run.turns[0].settings["tools"],
        "replies": [response.json() for response in responses[: len(run.turns)]],
        "results": [call.result for call in run.calls],
    }


def require_program(name):
    return shutil.which(name) or sys.exit(f"Install llama-server, or {name} to fetch it.")


def main():
    with serve(llama_server(require_program), SMALL) as settings:
        os.environ.update(settings)
        recordings = {name: record(*case) for name, case in CASES.items()}
    RECORDINGS.write_text(json.dumps(recordings, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {RECORDINGS}. Read the diff: a model may fail in another way on this CPU.")


if __name__ == "__main__":
    main()
