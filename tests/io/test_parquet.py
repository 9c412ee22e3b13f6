import json
import subprocess
import sys

import pyarrow
from pyarrow import parquet

READ_WITHOUT_PANDAS = """
import json, pathlib, sys

class NoPandas:
    def find_spec(self, name, *rest):
        if name == "pandas":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NoPandas())
from spacy_fnet.io.parquet import open_parquet
with open_parquet(pathlib.Path(sys.argv[1])) as table:
    print(json.dumps(list(table.rows()), default=lambda value: value.isoformat()))
"""


def test_times_that_python_cannot_hold_are_read_without_pandas(tmp_path):
    nanoseconds = pyarrow.timestamp("ns")
    columns = {
        "at": pyarrow.array([1_000_000_001], pyarrow.timestamp("ns", "+01:00")),
        "before": pyarrow.array([-1], nanoseconds),
        "round": pyarrow.array([10**9], nanoseconds),
        "time": pyarrow.array([1], pyarrow.time64("ns")),
        "took": pyarrow.array([61 * 10**9 + 1], pyarrow.duration("ns")),
        "edits": pyarrow.array(
            [[{"at": 1}, None]], pyarrow.list_(pyarrow.struct({"at": nanoseconds}))
        ),
        "seen": pyarrow.array([[("a", 1)]], pyarrow.map_("string", nanoseconds)),
        "far": pyarrow.array([3_000_000], pyarrow.date32()),
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    command = [sys.executable, "-c", READ_WITHOUT_PANDAS, tmp_path / "a.parquet"]
    assert json.loads(subprocess.check_output(command)) == [
        {
            "at": "1970-01-01T01:00:01.000000001+01:00",
            "before": "1969-12-31T23:59:59.999999999",
            "round": "1970-01-01T00:00:01",
            "time": "00:00:00.000000001",
            "took": "0:01:01.000000001",
            "edits": [{"at": "1970-01-01T00:00:00.000000001"}, None],
            "seen": [["a", "1970-01-01T00:00:00.000000001"]],
            "far": "10183-09-21",
        }
    ]
