import json

import pytest
import yaml

from poisson_tasks import Refusal
from poisson_tasks.own import MAX_TOOLS, Document, read_tools
from poisson_tasks.tasks import generate
from tests.own.files import NUMBER, TEXT, api, function, json_of, obj, read

TOOLS = [
    function("refund", obj("order_id", "amount", order_id=TEXT, amount={"type": "number", "maximum": 90.0})),
    function("note", obj("text", text={"enum": ["off", "007", "1e3", "2024-01-02", "é"]}, rank=NUMBER)),
]
PRETTY = json.dumps(TOOLS, indent=2)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + PRETTY.replace("\n", "\r\n"),
        "\n\n"
        + json.dumps(TOOLS[::-1], indent="\t", sort_keys=True, ensure_ascii=False).replace("90.0", "90"),
        "\r\n\r\n".join(map(json.dumps, TOOLS)) + "\n",
        "".join(json.dumps(tool, indent=1) for tool in TOOLS),
        yaml.safe_dump(TOOLS),
        "\ufeff# tools\r\n" + yaml.safe_dump(TOOLS, indent=4).replace("\n", "\r\n"),
        yaml.safe_dump_all(TOOLS),
    ],
    ids=["bom-crlf", "reordered", "lines", "concatenated", "yaml", "yaml-bom-crlf", "yaml-documents"],
)
def test_a_file_gives_the_same_tasks_however_it_was_saved(content):
    clean, other = read(TOOLS).toolset, read(content.encode()).toolset
    assert repr(other) == repr(clean)
    assert generate("faults:f1", 3, tools=other).task_id == generate("faults:f1", 3, tools=clean).task_id


def test_yaml_means_what_its_json_would():
    text = "base: &b {a: 1, b: 2}\n200: [off, no, 2024-01-02, 007, 1:30, .inf, ~, True, -1.5, '3', !!str 4]\n"
    assert Document(f"{text}own: {{b: 3, <<: *b}}".encode(), "x").data == {
        "200": ["off", "no", "2024-01-02", "007", "1:30", ".inf", None, True, -1.5, "3", "4"],
        "base": {"a": 1, "b": 2},
        "own": {"a": 1, "b": 3},
    }


def test_a_yaml_file_may_hold_json_or_flow_style():
    assert Document(b'{\t"a": "\\ud83d\\ude00"}', "x.yaml").data == {"a": "\U0001f600"}
    assert Document(b"{a: [b]}", "x.yml").data == {"a": ["b"]}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (PRETTY.encode("utf-16"), "save it as UTF-8"),
        (b'[\n{"name": "a",}]', "not valid JSON at line 2"),
        (b"// tools\n[]", "not valid JSON at line 1"),
        (b"[{'name': 'a', 'description': None}]", "not valid JSON at line 1"),
        (b"a: 1\n\tb: 2", "not valid YAML at line 2"),
        (b"a: &a [*a]", "write a cycle with \\$ref"),
        (b"{{ template }}: 1".join([b"a: 1\n", b""]), "key at line 2 is not text"),
        (b"[" * 100_000, "more than 160 levels"),
        (b"[" * 200 + b"]" * 200, "more than 160 levels"),
        (b"- " * 100_000, "more than 160 levels"),
        (BOMB.encode(), "aliases stand for more than 16 MB"),
        (b'{"name": "my-package", "version": "1"}', "found no tools in set; expected one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


def test_a_file_past_the_size_or_tool_limit_is_refused(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(2**26 + 1)
    with pytest.raises(Refusal, match="passes the limit of 64 MB"):
        read_tools(tmp_path / "big.json", name="big")
    with pytest.raises(Refusal, match="more than 20,000 tools"):
        read([{"name": f"t{number}", "description": ""} for number in range(MAX_TOOLS + 1)])
    with pytest.raises(Refusal, match=r"cannot read .*absent\.json: No such file"):
        read_tools(tmp_path / "absent.json", name="absent")


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(data))
    return path


def test_each_ref_is_relative_to_the_file_that_holds_it(tmp_path):
    operation = {"operationId": "add", "requestBody": json_of({"$ref": "models/my%20pet.yml#/pet"})}
    save(tmp_path / "api/pets/add.yml", operation)
    pet = obj(tag={"$ref": "#/tag"}, age={"$ref": "../../main.yaml#/components/schemas/Age"})
    save(
        tmp_path / "api/pets/models/my pet.yml",
        {"pet": pet, "tag": {"properties": {"$ref": "#/x"}}, "x": {"a": TEXT}},
    )
    main = save(tmp_path / "api/main.yaml", api({"/pets": {"post": {"$ref": "pets/add.yml"}}}, Age=NUMBER))
    (tool,) = read_tools(main, name="pets").toolset.tools
    assert tool.parameters == obj(age=NUMBER, tag={"properties": {"a": TEXT}})


def test_a_ref_stays_within_the_project_and_the_documents_folder(tmp_path):
    for name in ("outside.yml", "project/shared.yml"):
        save(tmp_path / name, obj(a=TEXT))
    targets = {
        "shared": "../shared.yml",
        "climbs": "../../outside.yml",
        "absolute": str(tmp_path / "outside.yml"),
        "linked": "link.yml",
        "remote": "https://example.invalid/a.json",
        "missing": "missing.yml",
    }
    tools = [function(name, {"$ref": target}) for name, target in targets.items()]
    main = save(tmp_path / "project/api/tools.yaml", tools)
    main.with_name("link.yml").symlink_to(tmp_path / "outside.yml")
    reading = read_tools(main, name="set", project=tmp_path / "project")
    assert [tool.name for tool in reading.toolset.tools] == ["shared"]
    reasons = dict(reading.refused)
    assert all("outside the project's folder" in reasons[name] for name in ("climbs", "absolute", "linked"))
    assert "nothing is fetched" in reasons["remote"]
    assert "is not a file" in reasons["missing"]
    with pytest.raises(Refusal, match="has no usable tool"):
        read(main.read_bytes())
