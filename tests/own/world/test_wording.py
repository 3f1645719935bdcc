"""Requests that a person could send: something to act on, plain words, and values that make sense."""

import json
import re

import pytest

from poisson_tasks.knobs.worlds import world_that_takes
from poisson_tasks.own import read_tools
from poisson_tasks.tasks import generate
from tests.own.world.sets import TEXT, TICKET, WHOLE, label, record, task_for, tasks_for, tool, toolset

WORLD = world_that_takes("tools")


def asked(*tools, rounds=8):
    """The tasks for the first tool, each with the arguments that it wants."""
    tasks = tasks_for(toolset(*tools), tools[0]["name"], rounds=rounds)
    assert tasks
    return [(task, task.reference_calls[-1].arguments) for task in tasks]


def many(item):
    return {"type": "array", "items": item}


def test_an_update_with_nothing_to_change_is_not_asked_for():
    tools = toolset(tool("update_ticket", TICKET), tool("close_ticket", TICKET))
    assert list(WORLD.coverage(tools).not_asked) == ["update_ticket"]


def test_an_upload_is_given_something_to_upload():
    for _, arguments in asked(tool("upload_image", TICKET, {"file": TEXT}, says="Upload an image.")):
        assert arguments["file"]


@pytest.mark.parametrize(
    "says",
    ["You must provide an `area_code` or a `phone_number`.", "Either area_code or phone_number is required."],
)
def test_one_of_the_arguments_that_prose_demands_is_stated(says):
    buy = tool(
        "create_line", {}, {"name": TEXT, "area_code": TEXT | {"description": says}, "phone_number": TEXT}
    )
    for task, arguments in asked(buy):
        assert re.fullmatch(r"\d{3}", arguments["area_code"]) and "phone_number" not in arguments
        assert label(task, ("create_line", arguments)) == "passed"
        assert label(task, ("create_line", {"name": "Sales"})) == "wrong_state"
    written = toolset(buy, world=WORLD.tools_file(toolset(buy)))
    assert task_for(written, "create_line").prompt == asked(buy)[0][0].prompt


def test_what_the_job_speaks_of_is_stated():
    remove = tool("remove_watcher", TICKET, {"user": TEXT}, says="Remove a user from a ticket.")
    for task, arguments in asked(remove, tool("get_ticket", TICKET)):
        assert arguments["user"] in task.prompt
        assert label(task, ("remove_watcher", arguments)) == "passed"
        assert label(task, ("remove_watcher", {"ticket_id": arguments["ticket_id"]})) != "passed"
    review = tool("submit_review", {"event": TEXT | {"enum": ["APPROVE", "COMMENT"]}}, {"body": TEXT})
    assert all(arguments["body"] for _, arguments in asked(review))


def test_a_kind_of_edit_comes_with_its_content():
    edits = {"insert": record({"content": TEXT}), "swap": record({"text": TEXT})}
    edit = tool("edit_page", {"page_id": TEXT, "type": TEXT | {"enum": list(edits)}}, edits)
    for task, arguments in asked(edit):
        assert arguments["insert"]["content"] in task.prompt and arguments["type"] == "insert"
        assert label(task, ("edit_page", arguments)) == "passed"
        assert label(task, ("edit_page", arguments | {"insert": {"content": "Other"}})) == "wrong_state"
    assert "changed" not in WORLD.review(toolset(edit, world=WORLD.tools_file(toolset(edit))))


def test_objects_and_constants_are_said_in_words():
    cabin = TEXT | {"enum": ["basic_economy", "PREMIUM_PLUS"]}
    book = tool("book_trip", {"cabin": cabin, "passengers": many(record({"first_name": TEXT, "dob": TEXT}))})
    for task, arguments in asked(book):
        (one,) = arguments["passengers"]
        assert f'first name "{one["first_name"]}" and date of birth "{one["dob"]}"' in task.prompt
        assert arguments["cabin"].lower().replace("_", " ") in task.prompt and not set("{_") & set(
            task.prompt
        )


def test_what_words_would_leave_open_stays_exact():
    mode, grid = TEXT | {"enum": ["read_only", "READ_ONLY"]}, many(many(WHOLE))
    for task, arguments in asked(tool("draw_map", {"mode": mode, "grid": grid})):
        assert f'"{arguments["mode"]}"' in task.prompt and str(arguments["grid"]) in task.prompt


def test_an_option_gets_a_documented_value_or_none():
    options = {"tls": TEXT | {"description": "enforced | opportunistic."}, "cipher": TEXT}
    for _, arguments in asked(tool("update_domain", {"domain_id": TEXT}, options)):
        assert arguments["tls"] in ("enforced", "opportunistic") and "cipher" not in arguments


def test_a_person_is_not_given_the_name_address_or_id_of_another():
    user = {"user_id": TEXT | {"description": "The id, such as 'sara_doe_496'."}}
    for _, arguments in asked(
        tool("update_user", user, {"full_name": TEXT, "email": TEXT}), tool("list_users")
    ):
        assert "full_name" not in arguments and "sara" not in arguments["user_id"]
        assert "." not in arguments["email"].partition("@")[0]


def test_a_pet_is_not_named_like_a_project():
    for task, arguments in asked(tool("update_pet", {"pet_id": TEXT}, {"name": TEXT}), tool("list_pets")):
        assert arguments["name"].endswith(("Luna", "Milo", "Teddy"))
        assert not re.search("Billing|Mobile|roadmap|upgrade", task.prompt)


@pytest.mark.parametrize(
    ("name", "says", "more", "words"),
    [
        (
            "drop",
            "Remove followers from a ticket.",
            {"followers": many(TEXT)},
            'the followers? ".*" from ticket',
        ),
        (
            "modify_ticket_route",
            "Modify the route of a ticket.",
            {"route": TEXT},
            'the route of ticket \\S+ to "',
        ),
        ("add_comment", "Add comment to a ticket.", {"body": TEXT}, 'a comment to ticket \\S+ saying "'),
        (
            "create_section",
            "Create a section in a ticket.",
            {"name": TEXT},
            'a section called ".*" in ticket',
        ),
        ("subscribe", "Subscribe your team to a ticket.", {}, "ubscribe our team to ticket"),
    ],
)
def test_a_value_stands_where_a_person_would_say_it(name, says, more, words):
    for task, _ in asked(tool(name, TICKET | more, says=says), tool("get_ticket", TICKET), rounds=2):
        assert re.search(words, task.prompt) and "with the" not in task.prompt


def says(words, *tools, rounds=3):
    """Assert that every request for the first tool has these words, and that its reference passes."""
    for task, arguments in asked(*tools, rounds=rounds):
        assert re.search(words, task.prompt, re.IGNORECASE), task.prompt
        assert label(task, (tools[0]["name"], arguments)) == "passed"


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("archived", r"mark ticket \S+ as archived"),
        ("is_superuser", r"mark ticket \S+ as a superuser"),
        ("click_tracking", "turn on click tracking for ticket"),
        ("in_trash", r"put ticket \S+ in the trash"),
    ],
)
def test_a_flag_is_an_order(flag, words):
    says(words, tool("update_ticket", TICKET, {flag: {"type": "boolean"}}))


def test_an_address_is_said_as_on_an_envelope():
    parts = dict.fromkeys(("address1", "city", "state", "zip"), TEXT)
    move = tool("change_delivery", TICKET | parts, says="Change the delivery address of a ticket.")
    for task, arguments in asked(move):
        assert "to {address1}, {city}, {state} {zip}".format(**arguments) in task.prompt


def test_values_without_a_place_get_sentences():
    moment = TEXT | {"format": "date-time"}
    plan = tool("plan_visit", TICKET | {"seats": WHOLE, "scheduled_at": moment}, says="Plan a visit.")
    says(
        r"The number of seats should be \d+ and it should be scheduled at \w+ \d+, 20\d\d at \S+ UTC\.", plan
    )


def test_a_tool_of_many_uses_is_asked_for_in_the_words_of_one():
    method = TEXT | {"enum": ["remove", "add"]}
    write = tool("ticket_watcher_write", TICKET | {"method": method}, says="Write operations on watchers.")
    for task, arguments in asked(write):
        assert arguments["method"] == "add" and "method" not in task.prompt
        assert "add a watcher to ticket" in task.prompt.lower()


def test_what_a_name_speaks_of_is_stated_or_the_tool_is_not_asked_for():
    says(r'attach the labels? "', tool("attach_labels", TICKET, {"labels": many(TEXT)}))
    tools = toolset(tool("update_ticket_kind", TICKET, {"kind": TEXT, "note": TEXT}), tool("close", TICKET))
    assert "example of kind" in WORLD.coverage(tools).not_asked["update_ticket_kind"]


def test_an_option_about_the_tools_own_working_is_not_stated():
    options = {"include_past": {"type": "boolean"}, "note": TEXT}
    assert all("include_past" not in sent for _, sent in asked(tool("update_ticket", TICKET, options)))


def test_a_wrapped_text_is_just_the_text_and_its_tag_is_free():
    piece = record({"text": record({"content": TEXT})})
    piece["properties"]["type"] = TEXT | {"enum": ["text"]}
    for task, arguments in asked(tool("add_comment", TICKET | {"rich_text": many(piece)})):
        text = arguments["rich_text"][0]["text"]
        assert f'saying "{text["content"]}"' in task.prompt
        for sent in ({"text": text}, {"type": "text", "text": text}):
            assert label(task, ("add_comment", arguments | {"rich_text": [sent]})) == "passed"
        other = [{"type": "text", "text": {"content": "Other"}}]
        assert label(task, ("add_comment", arguments | {"rich_text": other})) == "wrong_state"


def test_children_are_found_through_the_record_whose_id_may_stand_for_theirs():
    block = {"block_id": TEXT | {"description": "A block. Also accepts a page ID."}}
    tools = toolset(
        tool("delete_block", {"block_id": TEXT}),
        tool("get_block_children", block),
        tool("get_page", {"page_id": TEXT}),
    )
    task = generate("hops:h1", 1, tools=tools)
    listing, deletion = task.reference_calls
    assert f'the page id is "{listing.arguments["block_id"]}"' in task.prompt
    assert deletion.arguments["block_id"] not in task.prompt


def test_a_path_that_links_two_records_is_asked_for_as_that():
    def operation(name, *ids):
        parameters = [{"name": each, "in": "path", "required": True, "schema": TEXT} for each in ids]
        return {"operationId": name, "parameters": parameters, "responses": {}}

    paths = {f"/{noun}s": {"get": operation(f"list_{noun}s")} for noun in ("team", "user")}
    paths |= {f"/{n}s/{{{n}_id}}": {"get": operation(f"get_{n}", f"{n}_id")} for n in ("team", "user")}
    paths["/teams/{team_id}/leads"] = {"get": operation("list_leads", "team_id")}
    paths["/teams/{team_id}/leads/{user_id}"] = {"put": operation("add_lead", "team_id", "user_id")}
    tools = read_tools(json.dumps({"openapi": "3.0.0", "paths": paths}).encode(), name="crew").toolset
    request = generate("hops:h1", 1, tools=tools).prompt
    assert re.search('dd the user ".*" to the leads of the team "', request)


def test_what_the_chosen_use_requires_is_stated():
    body = TEXT | {"description": "The text. Required for 'add'."}
    write = tool("remark_write", TICKET | {"method": TEXT | {"enum": ["add", "delete"]}}, {"body": body})
    assert all(arguments["body"] in task.prompt for task, arguments in asked(write))


def test_a_slip_in_a_description_is_not_copied():
    renew = tool("renew_subscriptions", TICKET, says="Renew all subcriptions of a ticket.")
    says("renew all subscriptions of ticket", renew)


def test_a_record_to_go_after_is_named_where_prose_demands_one():
    place = TEXT | {"description": "Either after_id or before_id should be specified."}
    move = tool("reorder_ticket", TICKET, {"after_id": place, "before_id": place}, says="Reorder a ticket.")
    says("it should be after (the )?ticket", move, tool("list_tickets"))


def test_a_body_that_repeats_the_parent_names_no_second_one():
    body = {"post": record({"title": TEXT, "board": record({"id": TEXT})})}
    tools = tool("create_post", {"board_id": TEXT} | body), tool("list_posts", {"board_id": TEXT})
    for _, arguments in asked(*tools, tool("list_boards")):
        assert arguments["post"]["board"]["id"] == arguments["board_id"]
