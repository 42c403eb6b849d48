import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neural_ctrl_ros.support import tables
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.tables import Layout, read_table
from neural_ctrl_ros.support.units import LENGTH

EXPECTED = [[1.5, 2.125], [-2.0, 1250.5]]


def read(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(path, Layout(("x", "y")))
    return [table.numbers(column, LENGTH) for column in table.columns if column.name in ("x", "y")]


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1.5,-2\n2.125,1250.5\n",
        "\ufeffX;Y\r\n1,5;-2\r\n2,125;1.250,5\r\n",
        "x\ty\r1,5\t−2\r2,125\t1\xa0250,5",
        ' x , y ,\n\n +1.5 , -2e0 ,\n,,\n"2.125","1,250.5",\n\n',
        'x,y\n"1,5",-2\n"2,125","1250,5"\n',
        "sep=;\nDive 3, x and y;\n;\nx;y\n1.5;-2\nSecond leg;\nx;y\n2.125;1'250.5\nEnd of list\n",
        '# x, y are local\nx,y\n# 9,9\n1.5,-2\n// a 5" pipe\n2.125,1250.5\n',
        "x (mm),Y_cm\n1500,-200\n2125,125050\n",
        "x,y [m]\nmm,m\n1500,-2\n2125,1250.5\n",
        "x in m,y/m\n1.5 m,-2m\n2.125 m,1250.5 m\n",
        'x,note,y\n1.5,"two\nlines, quoted",-2\n2.125,,1250.5\n',
        "x,note,y\n1.5,café,-2\n2.125,,1250.5\n".encode("cp1252"),
    ],
)
def test_each_way_of_saving_gives_the_same_numbers(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_what_numpy_saves(tmp_path):
    text = io.StringIO()
    np.savetxt(text, np.transpose(EXPECTED), header="x y")
    assert read(tmp_path, text.getvalue()) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x;y\n1,250;2\n", "line 2: '1,250' in column 'x'.*write 1,25 or 1250"),
        ("x;y\n0,5;2\n1.234;2\n", "line 3: '1.234'.*write 1.2340 or 1234"),
        ("x,y\n1,5,2,5\n", "line 2: '1,5,2,5' has more cells"),
        ("x,y\n1,2\n#REF!,2\n", "line 3: '#REF!'"),
        ("x,y\n1,nan\n", "line 2: 'nan' in column 'y' is not a number"),
        ("x,y\n1e999,1\n", "line 2: '1e999'"),
        ("x,y\n1.2.3,1\n", "line 2: '1.2.3'"),
        ("x (yd),y\n1,2\n", "line 1: .*unknown unit 'yd'"),
        ("x (m),y\n1 cm,2\n", "line 2: '1 cm'.*another unit"),
        ("n,x,y\na,1,2\nb;3;4\n", "line 3: .*separator"),
        ("n,x,y\na,1,2\nTotal,1,2\n", "line 3: 'Total'"),
        ('x,y,note\n1,2,"open\n3,4,b\n', "line 2: a quotation mark"),
        ('x,y,note\n1,2,"open\n3,4,shut"\n', "line 2: a quotation mark"),
        ("1,2\n3,4\n", "no line names the columns x and y"),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-8"),
        ("x,y\n", "nothing under the header"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(tmp_path, content)


def test_limits(tmp_path):
    for content in (
        "x,y\n" + "\n" * tables.MAX_LINES,
        "x,y" + ",z" * tables.MAX_COLUMNS,
        " " * (tables.MAX_BYTES + 1),
    ):
        with pytest.raises(InputError, match="limit"):
            read(tmp_path, content)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.text("0129.,;\t \"'#-em°x\n\r\0", max_size=30), st.sampled_from(",;\t "))
def test_anything_gives_finite_numbers_or_one_message(tmp_path_factory, body, separator):
    try:
        columns = read(tmp_path_factory.getbasetemp(), f"x{separator}y\n{body}")
    except InputError as error:
        assert "table.csv: " in str(error)
    else:
        assert all(value is None or np.isfinite(value) for column in columns for value in column)
