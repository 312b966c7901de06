"""classroom/accounts.py, on real Linux accounts."""

import dataclasses
import shutil
import subprocess
import unicodedata

import pytest

pytestmark = pytest.mark.classroom


@pytest.fixture
def course(server):
    """A class for one test."""
    own = dataclasses.replace(server, group=f"{server.group}a")
    yield own
    assert own.accounts("remove", "--yes").returncode == 0


def known(name, database="passwd"):
    return subprocess.run(["getent", database, name], capture_output=True).returncode == 0


def test_a_list_saved_on_windows_makes_private_accounts_once(course, tmp_path):
    names = tmp_path / "names.txt"
    text = f"{course.group}  Trần Văn Đức \r\n\r\n{course.group} O'Neil\r\n"
    names.write_bytes(unicodedata.normalize("NFD", text).encode("utf-8-sig"))
    made = course.accounts("add", names, "--homes", course.homes)
    passwords = dict(line.split() for line in made.stdout.splitlines())
    assert list(passwords) == [f"{course.group}-tran-van-duc", f"{course.group}-o-neil"]
    assert len(set(passwords.values())) == 2
    assert {(course.homes / login).stat().st_mode & 0o777 for login in passwords} == {0o700}
    assert list(course.enrol("Trần Văn Đức", "Late")) == [f"{course.group}-late"]


@pytest.mark.parametrize(
    ("more", "encoding", "message"),
    [
        ("{group} Ân", "utf-8", "Lines 1 and 2"),
        ("{group},an@example.com", "utf-8", "Line 2"),
        ("{group} " + "n" * 32, "utf-8", "Line 2"),
        ("{group}", "utf-8", "already has"),
        ("", "utf-16", "UTF-8"),
        ("\n".join(f"{{group}} {n}" for n in range(200)), "utf-8", "Give 1 to 200"),
    ],
    ids=["same login", "a table", "too long", "taken", "UTF-16", "too many"],
)
def test_a_bad_list_makes_no_account(course, tmp_path, more, encoding, message):
    names = tmp_path / "names.txt"
    names.write_text(f"{course.group} An\n{more.format(group=course.group)}", encoding=encoding)
    refused = course.accounts("add", names, "--homes", course.homes)
    assert refused.returncode == 1
    assert message in refused.stderr
    assert not known(f"{course.group}-an")


def test_removal_takes_a_learners_account_home_and_processes(course):
    an, binh = course.enrol("An", "Bình")
    with subprocess.Popen([shutil.which("cat")], user=an, stdin=subprocess.PIPE) as running:
        assert course.accounts("remove", "--yes", an).returncode == 0
        assert running.poll() is not None
    assert (known(an), (course.homes / an).exists(), known(binh)) == (False, False, True)
    assert course.accounts("remove", "--yes").returncode == 0
    assert (known(binh), known(course.group, "group")) == (False, False)


def test_the_commands_spare_an_instructor_who_joined_the_group(course):
    staff = dataclasses.replace(course, group=f"{course.group}s")
    try:
        [teacher], [learner] = staff.enrol("Teacher"), course.enrol("An")
        subprocess.run(["gpasswd", "--add", teacher, course.group], check=True)
        assert "is not a learner" in course.accounts("remove", "--yes", teacher).stderr
        assert "is not a learner" in course.accounts("password", teacher).stderr
        assert course.accounts("remove", "--yes").returncode == 0
        assert (known(teacher), known(learner)) == (True, False)
    finally:
        assert staff.accounts("remove", "--yes").returncode == 0
        subprocess.run(["/usr/sbin/groupdel", course.group])
