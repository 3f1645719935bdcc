"""What stands between a listing and a request: a tenant's id on every call, or an envelope of two layers."""

import json

from poisson_tasks.tasks import Environment
from tests.own.world.sets import TEXT, WHOLE, label, record, task_for, tool, toolset

PAYEE = record({"id": TEXT, "name": TEXT})


def test_a_tenant_that_every_tool_takes_is_supplied_and_records_are_still_found_by_name():
    tenant = {"Acme-Tenant-Id": TEXT}
    tools = toolset(
        tool("list_payees", tenant),
        tool("get_payee", tenant | {"payee_id": TEXT}),
        tool("delete_payee", tenant | {"payee_id": TEXT}),
    )
    task = task_for(tools, "delete_payee", "hops:h1")
    (_, listed), (_, deleted) = task.reference_calls
    assert listed["Acme-Tenant-Id"] in task.prompt and deleted["payee_id"] not in task.prompt
    assert label(task, ("delete_payee", deleted | {"Acme-Tenant-Id": "another"})) == "wrong_state"


def test_a_listing_that_requires_a_page_and_wraps_each_row_still_finds_records():
    wrapped = record({"payee": PAYEE})
    tools = toolset(
        tool("list_payees", {"count": WHOLE, "offset": WHOLE}, output={"type": "array", "items": wrapped}),
        tool("update_payee", {"payee_id": TEXT, "name": TEXT}, output=wrapped),
    )
    task = task_for(tools, "update_payee", "hops:h1")
    environment, (_, (_, change)) = Environment(task), task.reference_calls
    rows = json.loads(environment.call("list_payees", {"count": 100, "offset": 0}))
    assert change["payee_id"] in [row["payee"]["id"] for row in rows]
    assert json.loads(environment.call("update_payee", change))["payee"]["name"] == change["name"]
    assert environment.verdict().strict_pass and "offset" not in task.prompt


def test_records_two_layers_down_are_listed_and_shown_there():
    tools = toolset(
        tool("list_payees", output=record({"data": record({"payees": {"type": "array", "items": PAYEE}})})),
        tool("get_payee", {"payee_id": TEXT}, output=record({"data": record({"payee": PAYEE})})),
        tool("delete_payee", {"payee_id": TEXT}),
    )
    environment = Environment(task_for(tools, "delete_payee", "hops:h1"))
    first, *_ = json.loads(environment.call("list_payees", {}))["data"]["payees"]
    assert json.loads(environment.call("get_payee", {"payee_id": first["id"]})) == {"data": {"payee": first}}
