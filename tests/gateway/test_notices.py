"""What a learner sees of a refusal."""

import anthropic
import nbclient
import nbformat
import pytest

import noclib
from tests.gateway.serving import ask

pytestmark = pytest.mark.usefixtures("learner")
SPENT = {"en": "your budget of $0.05 has $0.05 left", "vi": "ngân sách $0,05 của bạn còn $0,05"}


def test_a_refusal_keeps_the_sdks_class_and_follows_the_language():
    client = noclib.connect()
    for language, words in SPENT.items():
        noclib.set_language(language)
        with pytest.raises(anthropic.PaymentRequiredError) as caught:
            client.messages.create(**ask(max_tokens=9000))
        [line] = caught.value._render_traceback_()
        assert words in line
        assert (caught.value.status_code, caught.value.type) == (402, "billing_error")


def test_the_apis_own_errors_are_left_as_they_are():
    with pytest.raises(anthropic.BadRequestError) as caught:
        noclib.connect().messages.create(**ask("400"))
    assert type(caught.value) is anthropic.BadRequestError


def test_a_run_that_was_refused_resumes_after_a_top_up(accounts):
    run = noclib.Agent(noclib.connect(), max_tokens=9000).run("400")
    assert (run.status, SPENT["en"] in str(run.error)) == ("failed", True)
    accounts.top_up("an", 1)
    assert run.resume().error.status_code == 400  # the mock's answer


@pytest.mark.slow
@pytest.mark.parametrize("language", SPENT)
def test_a_kernel_shows_one_short_notice(language):
    large, broken = ask(max_tokens=9000), ask("break")
    sources = [
        f"import noclib\nnoclib.set_language({language!r})\nclient = noclib.connect()",
        f"client.messages.create(**{large})",
        f"with client.messages.stream(**{large}) as stream:\n    stream.until_done()",
        "run = noclib.Agent(client, max_tokens=9000).run('Hello')",
        "run = noclib.Agent(client, max_tokens=9000).run('Hello', on_text=print)",
        "run = run.resume()",
        f"with client.messages.stream(**{broken}) as stream:\n    stream.until_done()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.NotebookClient(notebook, allow_errors=True).execute()
    shown = []
    for cell in notebook.cells[1:]:
        [output] = cell.outputs
        shown.append("\n".join(output.get("traceback") or [output.text]))
    print(*shown, sep="\n\n")
    assert all(len(text) < 400 for text in shown)
    assert all(SPENT[language] in " ".join(text.split()) for text in shown[:-1])
    assert {"en": "was lost", "vi": "bị mất"}[language] in shown[-1]
