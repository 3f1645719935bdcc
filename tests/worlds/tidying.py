"""How the clerk extends lists and deletes queries without losing anything else."""

import re

from tests.worlds.handbook_reader import plain


def tidy(clerk, dues):
    updating = clerk.tool("Change ")
    additions = dict(zip(("labels", "watchers"), re.findall('"(.+?)"', clerk.request)[:2], strict=True))
    for key in dues:
        case, lists = clerk.on(clerk.tool(f"Get one {clerk.theme.case}"), key), {}
        for name, word in additions.items():
            choices = updating["parameters"]["properties"][name]["items"]["enum"]
            kept = case[name] if f"Its {name} become" in updating["description"] else []
            lists[name] = [*kept, next(choice for choice in choices if plain(choice) == plain(word))]
        clerk.on(updating, key, **lists)
    listed, going, doomed, roots = list(clerk.rows(clerk.theme.case)), set(dues), {}, []
    for layer in ("query", "message", "attachment", "annotation"):
        if not (listing := clerk.tool(f"List the {layer[:-1]}")):
            break
        (holder,) = listing["parameters"]["required"]
        rows = {key_of(row): row for key in listed for row in clerk.pages(listing, **{holder: key})}
        going = doomed[layer] = {key for key, row in rows.items() if row[holder] in going}
        parents = {key: [*row.values()][-1] for key, row in rows.items()}
        for key, row in rows.items():
            if key not in going and parents[key] in going:
                saving = clerk.tool(f"Save {'an' if layer[0] == 'a' else 'a'} {layer}")
                clerk.on(saving, key, **{holder: row[holder]}, text=row["text"])
        listed, roots = list(rows), roots or list(going)
    for key in clerk.rows("reminder"):
        whole = clerk.on(clerk.tool("Get one reminder"), key)
        if any(clerk.read(whole).get(layer) in keys for layer, keys in doomed.items()):
            kept = {name: whole[name] for name in ("title", "details", "due")}
            clerk.on(clerk.tool("Save a reminder"), key, **kept)
    for key in roots:
        clerk.on(clerk.tool("Delete a query"), key)


def key_of(record):
    return next(iter(record.values()))
