"""The habits of real OpenAPI files, and the jobs whose wording is in doubt."""

import json
import tomllib

import pytest

from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own import read_tools
from poisson_tasks.tasks import generate
from tests.own.world.sets import TEXT, label, record, task_for, tasks_for, tool, toolset

WORLD = world_that_takes("tools")


def api(*routes):
    """From a method and a path, a summary, and perhaps the operation's id and the members of its body."""
    paths = {}
    for route, summary, name, body in ((*each, None, None)[:4] for each in routes):
        method, path = route.lower().split()
        names = [segment[1:-1] for segment in path.split("/") if segment.startswith("{")]
        parameters = [{"name": each, "in": "path", "required": True, "schema": TEXT} for each in names]
        operation = {"summary": summary, "parameters": parameters} | ({"operationId": name} if name else {})
        if body:
            operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": body}}}
        paths.setdefault(path, {})[method] = operation
    return read_tools(json.dumps({"openapi": "3.1.0", "paths": paths}).encode(), name="test").toolset


def inferred(tools):
    return tomllib.loads(WORLD.tools_file(tools))["tool"]


def test_an_operation_with_no_id_does_what_its_summary_says_whatever_its_method():
    body = record({"title": TEXT})
    tools = api(
        ("GET /labels", "Get all labels"),
        ("PUT /labels", "Create a label", None, body),
        ("POST /labels/{id}", "Update a label", None, body),
    )
    uses = inferred(tools)
    assert (uses["put_labels"]["does"], uses["post_labels_by_id"]["does"]) == ("create", "update")


def test_where_every_call_is_a_post_one_that_says_it_lists_or_retrieves_is_a_read():
    tools = api(
        ("POST /documents.deleted", "List all deleted documents", "documentsDeleted"),
        ("POST /documents.info", "Retrieve a document", "documentsInfo", record({"id": TEXT})),
        ("POST /documents.restore", "Restore a document", "documentsRestore", record({"id": TEXT})),
    )
    effects = [use["does"] in ("list", "get", "read") for use in inferred(tools).values()]
    assert effects == [True, True, False]


def test_a_verb_before_the_id_is_no_entity():
    tools = api(("GET /quotes", "", "listQuotes"), ("PUT /quotes/close/{id}", "", "closeQuote"))
    assert inferred(tools)["closeQuote"]["entity"] == "quote"


def test_a_delete_that_names_its_place_twice_has_both_checked():
    route = "DELETE /shops/{shop_id}/contacts/{contact_id}"
    tools = api(("GET /shops", "", "listShops"), (route, "", "deleteContact", record({"shop_id": TEXT})))
    task = task_for(tools, "deleteContact")
    name, arguments = task.reference_calls[-1]
    assert all(label(task, (name, arguments | {each: "another"})) != "passed" for each in arguments)


def test_two_parameters_in_a_row_name_two_entities():
    tools = api(
        ("GET /organizations/{organization_id_or_slug}/projects/", "List projects", "listProjects"),
        (
            "DELETE /projects/{organization_id_or_slug}/{project_id_or_slug}/keys/{key_id}/",
            "Delete",
            "deleteKey",
        ),
    )
    assert sorted(inferred(tools)["deleteKey"]["refers"].values()) == ["organization", "project"]


@pytest.mark.parametrize(
    ("path", "name", "entity"),
    [("/t/{id}", "deleteTopic", "topic"), ("/pettypes/{id}", "deletePetType", "pet type")],
)
def test_a_segment_that_is_cut_short_or_run_together_is_spelled_out(path, name, entity):
    assert inferred(api((f"DELETE {path}", "", name)))[name]["entity"] == entity


def test_a_tool_that_the_same_request_would_fit_is_not_offered():
    arguments = {"domain_id": TEXT, "name": TEXT}
    says = "Create a mapping for a domain."
    tools = toolset(
        tool("list_domains"),
        tool("create_call_mapping", arguments, says=says),
        tool("create_registration_mapping", arguments, says=says + " It is for registrations."),
    )
    assert "create_registration_mapping" not in [t.name for t in task_for(tools, "create_call_mapping").tools]


def test_a_value_may_be_sent_under_both_spellings_of_one_argument():
    tools = toolset(tool("update_folder", {"folder_id": TEXT, "name": TEXT}, {"Name": TEXT}))
    task = task_for(tools, "update_folder")
    name, arguments = task.reference_calls[-1]
    assert label(task, (name, arguments | {"Name": arguments["name"]})) == "passed"


def test_to_remove_a_record_from_another_is_not_to_delete_it():
    tools = toolset(
        tool("collections_list"),
        tool("groups_list"),
        tool("collections_remove_group", {"id": TEXT, "groupId": TEXT}),
    )
    prompt = task_for(tools, "collections_remove_group", "hops:h1").prompt
    assert "emove" in prompt and "from the collection" in prompt and "elete" not in prompt


def test_an_entity_of_which_nothing_is_known_is_named_after_the_authors_example():
    tools = toolset(
        tool("list_specialties"),
        tool("update_specialty", {"specialty_id": TEXT, "name": TEXT | {"examples": ["radiology"]}}),
    )
    assert task_for(tools, "update_specialty", "hops:h1").prompt.count("radiology") == 2


def test_a_dial_passes_over_a_doubtful_job_until_world_toml_settles_it_and_base_never_does():
    listed = (
        tool("list_tickets"),
        tool("close_ticket", {"ticket_id": TEXT}, says="Close a ticket."),
        tool("tag_ticket", {"ticket_id": TEXT, "flavour": TEXT}, says="Tag a ticket."),
    )
    tools = toolset(*listed)
    assert WORLD.review(tools)["worded doubtfully"] == ["tag_ticket: give examples of flavour"]
    assert tasks_for(tools, "tag_ticket") and not tasks_for(tools, "tag_ticket", "hops:h1")
    heading = "[tool.tag_ticket]\n"
    edited = WORLD.tools_file(tools).replace(heading, heading + 'examples.flavour = ["sweet", "sour"]\n')
    assert tasks_for(toolset(*listed, world=edited), "tag_ticket", "hops:h1")
    assert generate("hops:h1", 1, tools=toolset(listed[0], listed[2])).asks_for == "tag_ticket"
