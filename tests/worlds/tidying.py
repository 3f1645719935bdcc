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
    going, doomed = set(dues), {}
    for layer in ("query", "message", "attachment", "annotation"):
        rows = clerk.rows(layer)
        going = doomed[layer] = {key for key, row in rows.items() if row["second"] in going}
        for key, row in rows.items():
            if key not in going and row["parent"] in going:
                clerk.on(clerk.tool(f"Leave {'an' if layer[0] == 'a' else 'a'} {layer}"), key)
        if layer == "query":
            roots = [key for key in rows if key in going and rows[key]["parent"] not in going]
    for key, row in clerk.rows("reminder").items():
        if any(row.get(layer) in keys for layer, keys in doomed.items()):
            whole = clerk.on(clerk.tool("Get one reminder"), key)
            clerk.on(clerk.tool("Save "), key, **{name: whole[name] for name in ("title", "details", "due")})
    for key in roots:
        clerk.on(clerk.tool("Delete a query"), key)
