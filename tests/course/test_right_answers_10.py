"""Right answers to lesson 10 that differ from its solutions."""

import noclib


def test_insert_may_end_the_files_last_line():
    def insert(file, insert_line, insert_text):
        text = file.read_bytes().decode()
        lines = text.splitlines()
        if not 0 <= insert_line <= len(lines):
            raise noclib.ToolError("There is no such line.")
        lines[insert_line:insert_line] = insert_text.splitlines()
        ending = "\r\n" if "\r\n" in text else "\n"
        file.write_bytes("".join(line + ending for line in lines).encode())
        return "Saved."

    verdict = noclib.check("insert", insert)
    assert verdict, verdict.message
