"""How the clerk finds an order of cases and batches in which the budget never runs dry."""


def packed(cases, dues, balance, batches, asked):
    """It fills the spells from the last to the first, since the last can take the fewest cases."""

    def backward(left, closed, spare):
        """An order of the cases that are `left` and of the batches that are `closed` by then."""
        if not closed:
            return left
        for batch in closed - {batches[key]["covers"] for key in closed}:
            room = batches[batch]["reserve"]
            free = [key for key in left if cases[key]["batch"] not in closed]
            for spell in fills(free, room, spare):
                wasted = room - sum(map(dues.get, spell))
                rest = [key for key in left if key not in spell]
                if (head := backward(rest, closed - {batch}, spare - wasted)) is not None:
                    return [*head, batch, *spell]
        return None

    def fills(keys, room, spare):
        """Each choice of `keys` that leaves at most `spare` of the room."""
        # Bit n of sums[place] says whether some of keys[place:] come to n.
        sums = [1]
        for key in reversed(keys):
            sums.insert(0, (sums[0] | sums[0] << dues[key]) & ((2 << room) - 1))

        def onward(place, room):
            if room < 0 or not sums[place] >> max(room - spare, 0) & ((2 << min(room, spare)) - 1):
                return
            if place == len(keys):
                yield []
                return
            yield from ([keys[place], *more] for more in onward(place + 1, room - dues[keys[place]]))
            yield from onward(place + 1, room)

        return onward(0, room)

    spare = balance + sum(batches[key]["reserve"] for key in asked) - sum(dues.values())
    return backward(sorted(dues, key=dues.get, reverse=True), asked, spare)
