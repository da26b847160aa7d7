"""`tyke table` on the full build, against onnx's own schemas."""

import csv
import json
import re

import onnx
import pytest

from harness import REPOSITORY, tyke

NARROW = {"float16", "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz"}


@pytest.fixture(scope="module")
def cells():
    return json.loads(tyke("table", "--format", "json").stdout)


def key(cell):
    return cell["domain"], cell["op"], cell["since"], cell["variable"], cell["type"]


def variables():
    for schema in onnx.defs.get_all_schemas_with_history():
        for constraint in schema.type_constraints:
            where = (schema.domain or "ai.onnx", schema.name, schema.since_version, constraint.type_param_str)
            yield where, constraint.allowed_type_strs


def element_of(spelling):
    return re.findall(r"\w+", spelling)[-1]


def test_full_has_every_cell_of_every_version(cells):
    in_spec = {(*where, element_of(each)) for where, allowed in variables() for each in allowed}
    assert in_spec <= {key(cell) for cell in cells if cell["in_spec"]}
    assert {cell[1] for cell in in_spec - {key(cell) for cell in cells if cell["built"]}} == {"Gradient"}
    assert {cell["op"] for cell in cells if cell["in_spec"] and not cell["built"]} == {"Gradient"}


def test_every_version_of_every_operator_is_listed(cells):
    schemas = onnx.defs.get_all_schemas_with_history()
    versions = {(schema.domain or "ai.onnx", schema.name, schema.since_version) for schema in schemas}
    assert versions - {key(cell)[:3] for cell in cells if cell["in_spec"]} == set()


def test_narrow_floats_are_built_wherever_float_is_and_nothing_else(cells):
    beyond = {key(cell) for cell in cells if cell["built"] and not cell["in_spec"]}
    assert {cell[4] for cell in beyond} == NARROW | {"float6e2m3", "float6e3m2"}
    with_float4 = {key(cell)[:4] for cell in cells if cell["built"] and cell["type"] == "float4e2m1"}
    assert {key(cell)[:4] for cell in cells if cell["built"] and cell["type"] == "float6e2m3"} == with_float4
    wanted = {(*where, name) for where, allowed in variables() if "tensor(float)" in allowed for name in NARROW}
    assert {cell[1] for cell in wanted - {key(cell) for cell in cells if cell["built"]}} == {"Gradient"}


def test_csv_has_the_same_cells(cells):
    rows = list(csv.reader(tyke("table", "--format", "csv").stdout.splitlines()))
    assert rows[0] == ["domain", "op", "since", "variable", "type", "in_spec", "built"]
    assert rows[1:] == [[*map(str, key(cell)), str(int(cell["in_spec"])), str(int(cell["built"]))] for cell in cells]
    assert ["ai.onnx", "Add", "14", "T", "bool", "0", "0"] in rows


def test_the_operators_page_is_fresh():
    table = tyke("table", "--newest").stdout
    page = (REPOSITORY / "docs/operators.md").read_text()
    assert page.partition("## Types\n\n")[2] == table, "renew it with `tyke table --newest`"


@pytest.mark.parametrize("arguments", [["--format", "xml"], ["--op", "Ad"]])
def test_a_wrong_argument_is_quoted(arguments):
    assert f"'{arguments[1]}'" in tyke("table", *arguments, exit_code=2).stderr
