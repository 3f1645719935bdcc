"""Tool files as a small team types them."""

import json

from poisson_tasks.tasks import Environment
from tests.own.world.sets import SHOP, TEXT, label, task_for, tasks_for, tool, toolset

STATUS = TEXT | {"description": "booked, cancelled or done"}
CLINIC = toolset(
    tool("list_appointments", {}, {"status": STATUS}),
    tool("cancel_appointment", {"appt_id": TEXT}, says="Cancel an appointment."),
    tool("prescribe", {"pet_id": TEXT, "days": {"type": "integer"}}, says="Write a prescription for a pet"),
)


def test_an_abbreviated_id_names_the_listed_records_and_a_status_in_prose_filters_them():
    task = task_for(CLINIC, "cancel_appointment", "hops:h1")
    environment, (name, arguments) = Environment(task), task.reference_calls[-1]

    def is_listed_as(status):
        rows = json.loads(environment.call("list_appointments", {"status": status}))["appointments"]
        return arguments["appt_id"] in [row["appt_id"] for row in rows]

    assert is_listed_as("booked") and not is_listed_as("cancelled")
    environment.call(name, arguments)
    assert is_listed_as("cancelled") and not is_listed_as("booked")


def test_a_wrong_prescription_is_not_put_right_by_writing_another():
    task = task_for(CLINIC, "prescribe")
    name, arguments = task.reference_calls[-1]
    assert label(task, (name, arguments)) == "passed"
    assert label(task, (name, arguments | {"days": 900}), (name, arguments)) == "collateral_mutation"


def test_a_method_of_payment_is_not_taken_for_what_the_tool_does():
    assert all("payment" in task.prompt for task in tasks_for(SHOP, "payInvoice", rounds=3))
