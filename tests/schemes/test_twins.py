import re

import pytest
from breedopt.core.errors import InputError
from breedopt.schemes.document import Document
from breedopt.schemes.twins import Reader
from cases import SCENARIOS
from hypothesis import given
from hypothesis import strategies as st

TEXTS = [
    (SCENARIOS / "dairy.yaml").read_text(encoding="utf-8"),
    "extends: base1.yaml  # of 2027\r\nname: 'Génisses 1 à 2'\r\nbudget: 5\r\ncosts: {a1: 2 * 3, b: 4, c: [1, 2]}\r\n",
    'a: &x 1\nb: *x\nc: "\\x41 2"\n',
    "a: [2,50]\nb: {c: 1,200}\n",
    'a: >\n  1\n  2\nb: {c: 1, 200}\nd: "\\x41 2"\n3: min(4, 5)\n',
]


def whole(read, path):
    try:
        document = read(path)
    except InputError as error:
        return str(error)
    return document.data, document.origin, document.problems, document.files


@pytest.mark.parametrize("text", TEXTS)
@given(changes=st.dictionaries(st.integers(0, 99), st.sampled_from(["0", "7", "500", "0.25", "12345"]), max_size=3))
def test_a_twin_is_what_reading_its_file_gives(tmp_path_factory, text, changes):
    folder, pieces = tmp_path_factory.getbasetemp(), re.split(r"(\d[\d.]*\d|\d)", text)
    for at, number in changes.items():
        pieces[2 * (at % (len(pieces) // 2)) + 1] = number
    for name, content in {"base1": "costs: {b: 9, z: 1}", "model": text, "twin": "".join(pieces)}.items():
        (folder / f"{name}.yaml").write_bytes(content.encode())
    reader = Reader()
    model = reader.read(folder / "model.yaml")
    assert whole(reader.read, folder / "twin.yaml") == whole(
        lambda path: Document(path).completed(), folder / "twin.yaml"
    )
    assert model.data == Document(folder / "model.yaml").completed().data


def test_files_that_differ_in_numbers_are_parsed_once(tmp_path):
    reader = Reader()
    for number in (9, 10):
        (tmp_path / f"{number}.yaml").write_text(f"# run {number}\nname: Herd {'I' * number}\nbudget: {number}")
    model, twin = reader.read(tmp_path / "9.yaml"), reader.read(tmp_path / "10.yaml")
    assert (twin.model, twin.data) == (model, {"name": "Herd " + "I" * 10, "budget": "10"})


WORDS = st.sampled_from(["a", "b c", "null", 'x"', "x' #y", "é 1", "a: b", "", "x\x07", "x\u2028y: 1", "&z", "1,2"])


@pytest.mark.parametrize(
    "text",
    ["#{}\nname: {}\n# {}\na: 1", 'description: "{}"\r\na: "x\r\n#{}\r\n#{}"\r\n', "a: >\n x\n#{}\nname: '{}'\n#{}"],
)
@given(words=st.tuples(WORDS, WORDS, WORDS))
def test_a_twin_with_other_words_is_what_reading_its_file_gives(tmp_path_factory, text, words):
    model, twin = (tmp_path_factory.getbasetemp() / name for name in ("model.yaml", "twin.yaml"))
    model.write_bytes(text.format("one", "two", "three").encode())
    twin.write_bytes(text.format(*words).encode())
    reader = Reader()
    reader.read(model)
    assert whole(reader.read, twin) == whole(lambda path: Document(path).completed(), twin)


def test_files_that_differ_in_comments_and_descriptions_are_parsed_once(tmp_path):
    reader = Reader()
    for herd in ("Aas", "Bö Nord"):
        (tmp_path / herd).write_text(f"# For {herd}: a draft\ndescription: Herd {herd}\nbudget: 1", encoding="utf-8")
    model, twin = reader.read(tmp_path / "Aas"), reader.read(tmp_path / "Bö Nord")
    assert (twin.model, twin.data) == (model, {"description": "Herd Bö Nord", "budget": "1"})
