"""Rosters as LMSs and spreadsheets save them."""

import pytest
from classroom.school import enrol, teach
from mcplings.base.errors import UsageError
from mcplings.classroom.roster import Columns, read_roster
from mcplings.record.facts import Enrolment


def enrolled(student, first, last, email, lms_user_id):
    return Enrolment(student=student, first_name=first, last_name=last, email=email, lms_user_id=lms_user_id)


PLAIN = "id,first_name,last_name,email\n007,Zoë,Müller,a@example.edu\ns2,Seán,O'Two,b@example.edu\n"
STUDENTS = [enrolled("007", "Zoë", "Müller", "a@example.edu", ""), enrolled("s2", "Seán", "O'Two", "b@example.edu", "")]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Müller, Zoë",501,007,zm,Section 1,9.00,90
"Student, Test",999,,4f9ab7c1,Section 1,,
"""


def read(tmp_path, data, **options):
    path = tmp_path / "roster.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_roster(path, **options).students


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(PLAIN.replace(",", delimiter) for delimiter in (";", "\t", " , ")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", ",,\n", "\n,,,\n\n")),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Name,Spring term\n\n" + PLAIN,
        PLAIN.replace("id,first_name,last_name,email", "Student ID,Given name,Surname,E-mail"),
        PLAIN.replace("007", '="007"').replace("ë", "e\u0308").replace("s2", "s2\u00a0"),
        PLAIN.replace("id,first_name,last_name,email", "Anmeldename,Vorname,Name,E-Mail-Adresse"),
        PLAIN.replace("id,first_name,last_name,email", "Nom d’utilisateur,Prénom,Nom,Adresse de courriel"),
        PLAIN.replace("id,first_name,last_name,email", "Mã sinh viên,Tên,Họ,Thư điện tử"),
        PLAIN.replace("first_name,last_name", "Name,Surname"),
        PLAIN + PLAIN,
    ],
    ids=lambda _: "",
)
def test_every_way_of_saving_gives_the_same_students(tmp_path, data):
    assert read(tmp_path, data) == STUDENTS


def test_canvas(tmp_path):
    assert read(tmp_path, CANVAS) == [enrolled("zm", "Zoë", "Müller", "", "501")]
    assert read(tmp_path, CANVAS.replace(",zm,", ",,").replace("4f9ab7c1", ""))[0].student == "501"
    moved = 'Section,SIS Login ID,ID,Student\n,,,Points Possible\nA,zm,501.0,"Müller, Zoë"\n'
    assert read(tmp_path, moved) == read(tmp_path, CANVAS)
    assert read(tmp_path, CANVAS, named=Columns(id="SIS User ID"))[0].student == "007"


def test_moodle(tmp_path):
    text = '"First name",Surname,"ID number",Institution,"Email address"\nZoë,Müller,,,a@example.edu\n'
    assert read(tmp_path, text) == [enrolled("a@example.edu", "Zoë", "Müller", "a@example.edu", "")]


def test_another_encoding(tmp_path):
    assert read(tmp_path, "id,name\ns1,学生一\n".encode("gbk"), encoding="gbk")[0].last_name == "学生一"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "no column headed"),
        ("s1,a@example.edu\ns2,b@example.edu\n", "add a row of headings"),
        ("id,name\nbob,A\njupyter-Bob,B\n", "lines 2 and 3"),
        ("s1,Zoë\n", "no column headed"),
        ("id,name\n", "lists no students"),
        ("id,name\ns1,A\n,B\n", "line 3: it has no id"),
        ("id,name\n../up,A\n", "line 2: '../up' cannot be an id"),
        ("id,name\n1.23457E+11,A\n", "Format the column as text"),
        ("id,name\ns1,A\nS1,B\n", "lines 2 and 3"),
        ("id,name\ns1,Müller, Zoë\n", "line 2 has more cells"),
        ('id,name\ns1,"A\ns2,B\n', "line 2"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_bad_roster_names_the_cause(tmp_path, data, words):
    with pytest.raises(UsageError, match=words):
        read(tmp_path, data)


def test_a_second_roster_adds_and_a_bad_one_changes_nothing(class_):
    enrol(class_, PLAIN)
    assert "Not in this file, and kept (1): 007" in enrol(class_, "id,last_name\ns2,Changed\ns3,Three\n")
    with pytest.raises(UsageError):
        enrol(class_, "id\ns4\n../up\n")
    assert teach(class_, "roster").splitlines()[1:] == [
        "s2,Changed,Seán,b@example.edu,",
        "007,Müller,Zoë,a@example.edu,",
        "s3,Three,,,",
    ]


def test_unknown_headings_are_listed_with_the_options_to_give(class_):
    with pytest.raises(UsageError, match="'Tunnus', 'Etunimi', 'Sukunimi'.*--id-column"):
        enrol(class_, "Tunnus;Etunimi;Sukunimi\ns1;A;B\n")
    said = teach(class_, "roster", "roster.csv", "--id-column=tunnus")
    assert "give --first-name-column and --last-name-column (2): Etunimi, Sukunimi" in said
    teach(
        class_,
        "roster",
        "roster.csv",
        "--id-column=Tunnus",
        "--first-name-column=Etunimi",
        "--last-name-column=Sukunimi",
    )
    assert teach(class_, "roster").splitlines()[1:] == ["s1,B,A,,"]
