from tests.own.files import NUMBER, TEXT, api, json_of, obj, read, ref

PET = obj("id", "name", id=TEXT | {"readOnly": True}, name=TEXT, secret=TEXT | {"writeOnly": True})


def parameter(name, place="query", **more):
    return {"name": name, "in": place, "schema": TEXT, **more}


def tool_of(operation, path="/pets", **schemas):
    (tool,) = read(api({path: {"post": operation}}, **schemas)).toolset.tools
    return tool


def test_an_operation_takes_its_parameters_and_its_body_as_one_object():
    item = {
        "parameters": [
            parameter("id", "path", schema=ref("Id")),
            parameter("mode"),
            parameter("Accept", "header"),
        ],
        "get": {},
        "put": {
            "operationId": "pets/replace",
            "summary": "Replace a pet",
            "description": "All fields change.",
            "parameters": [
                parameter("mode", required=True, description="How.", example="fast"),
                parameter("mode", "header"),
                parameter("name"),
                parameter("session", "cookie"),
            ],
            "requestBody": {
                "content": {"application/xml": {"schema": TEXT}, **json_of(ref("Pet"))["content"]}
            },
            "responses": {"404": json_of(TEXT), "201": json_of(ref("Pet"))},
        },
    }
    toolset = read(api({"/pets/{id}": item}, Pet=PET, Id=NUMBER | {"readOnly": True})).toolset
    assert {tool.name: tool.effect for tool in toolset.tools} == {
        "get_pets_by_id": "read",
        "pets_replace": "write",
    }
    tool = toolset.need("pets/replace")
    assert tool.description == "Replace a pet\n\nAll fields change."
    mode = TEXT | {"description": "How.", "examples": ["fast"]}
    others = dict.fromkeys(("body_name", "header_mode", "name", "secret"), TEXT)
    assert tool.parameters == obj("id", "mode", "body_name", id=NUMBER, mode=mode, **others)
    assert tool.own_properties == {"body_name": "body.name"}
    assert tool.output == obj("id", "name", id=TEXT, name=TEXT)


def test_a_body_that_is_not_a_plain_object_is_one_argument():
    for schema in (
        {"type": "array", "items": TEXT},
        {"oneOf": [obj(a=TEXT), obj(b=TEXT)]},
        {"type": "object"},
    ):
        tool = tool_of({"requestBody": json_of(schema) | {"required": True, "description": "It."}})
        assert (tool.parameters, tool.checked) == (obj("body", body=schema | {"description": "It."}), None)
    assert tool_of({"requestBody": {"content": {"text/plain": {}}}}).parameters == obj(body=TEXT)


def test_a_form_or_an_optional_body_gives_its_properties():
    form = {"content": {"application/x-www-form-urlencoded": {"schema": obj(a=TEXT)}}}
    for body in (form, json_of({"anyOf": [ref("A"), {"type": "null"}]})):
        assert tool_of({"requestBody": body}, A=obj(a=TEXT)).parameters == obj(a=TEXT)


def test_a_path_parameter_that_is_not_declared_is_still_asked_for():
    assert tool_of({}, "/pets/{petId}").parameters == obj("petId", petId=TEXT)


def test_swagger_2():
    upload = [
        {"name": "ids", "in": "query", "type": "array", "items": NUMBER, "collectionFormat": "csv"},
        {"name": "photo", "in": "formData", "type": "file", "required": True},
    ]
    pet = {"schema": {"$ref": "#/definitions/Pet"}}
    paths = {
        "/photos": {"post": {"parameters": upload}},
        "/pets": {"post": {"parameters": [{"$ref": "#/parameters/pet"}], "responses": {"200": pet}}},
    }
    shared = {"definitions": {"Pet": PET}, "parameters": {"pet": {"name": "pet", "in": "body", **pet}}}
    pets, photos = read({"swagger": "2.0", "paths": paths, **shared}).toolset.tools
    assert (pets.parameters, list(pets.output["properties"])) == (
        obj("name", name=TEXT, secret=TEXT),
        ["id", "name"],
    )
    assert photos.parameters == obj(
        "photo", photo=TEXT | {"format": "binary"}, ids={"type": "array", "items": NUMBER}
    )


def test_a_broken_operation_is_refused_by_itself():
    gone = {"$ref": "#/gone"}
    item = {
        "get": {"responses": {"200": gone}},
        "put": gone,
        "post": {"operationId": "add", "parameters": [gone]},
    }
    reading = read(api({"/a": item, "/b": gone, "x-note": 1}))
    assert list(reading.toolset.by_name) == ["get_a"]
    assert dict(reading.refused) == dict.fromkeys(("/b", "PUT /a", "add"), "$ref #/gone points to nothing")


def test_links_become_flows_and_an_unusable_one_a_note():
    taken = "$response.body#/id"
    links = {
        "byId": {"operationId": "feed", "parameters": {"path.id": taken, "when": "$request.query.when"}},
        "byRef": {"operationRef": "#/paths/~1pets~1{id}/delete", "parameters": {"id": taken}},
        "inBody": {"operationId": "feed", "requestBody": {"label": "$response.body#/name"}},
        "lost": {"operationId": "walk", "parameters": {"id": taken}},
    }
    paths = {
        "/pets": {"post": {"operationId": "add", "responses": {"201": json_of(PET) | {"links": links}}}},
        "/pets/{id}": {
            "delete": {},
            "post": {"operationId": "feed", "requestBody": json_of(obj(label=TEXT))},
        },
    }
    reading = read(api(paths))
    flows = ["add.id:delete_pets_by_id.id", "add.id:feed.id", "add.name:feed.label"]
    assert list(map(str, reading.toolset.flows)) == flows
    assert reading.notes == ("the link from add to walk.id is not used: no usable tool has that name",)


def test_a_whole_query_string_gives_its_fields_or_else_one_argument():
    def whole(schema):
        content = {"application/x-www-form-urlencoded": {"schema": schema}}
        return {"parameters": [{"name": "q", "in": "querystring", "required": True, "content": content}]}

    fields = obj("name", name=TEXT, age=NUMBER)
    assert tool_of(whole(ref("Search")), Search=fields).parameters == fields
    assert tool_of(whole(TEXT)).parameters == obj("q", q=TEXT)


def test_additional_operations_are_tools():
    item = {"additionalOperations": {"COPY": {}, "PROPFIND": {"operationId": "describe"}}}
    tools = read(api({"/files/{id}": item})).toolset.tools
    assert {tool.name: tool.effect for tool in tools} == {"copy_files_by_id": "write", "describe": "read"}
    assert tools[0].parameters == obj("id", id=TEXT)


def test_a_body_without_a_schema_is_still_an_argument():
    lines = tool_of({"requestBody": {"content": {"application/jsonl": {"itemSchema": TEXT}}}})
    assert lines.parameters == obj(body={"type": "array", "items": TEXT})
    shown = tool_of({"requestBody": {"required": True, "content": {"application/json": {"example": [1]}}}})
    assert shown.parameters == obj("body", body={"examples": [[1]]})


def test_parameters_that_are_not_understood_refuse_their_operation():
    item = {
        "get": {},
        "put": {"parameters": [parameter("id", "matrix")]},
        "post": {"parameters": {"id": TEXT}},
    }
    assert [one.name for one in read(api({"/pets": item})).refused] == ["post_pets", "put_pets"]
