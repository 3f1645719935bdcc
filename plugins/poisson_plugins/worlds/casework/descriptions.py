"""What the tools' descriptions say of the rules. `Words` fills them with a theme's nouns."""

MERGED = (
    "One that was merged into another is the same {holder} as that one, and only that one's details count."
)
ENTRIES = (
    "The rows are as they were first recorded, in no order. Some {entry_s} reach us twice: if one {holder} "
    "has two of the same worth, dated at most {days} days apart, only the earlier counts for anything. Fixed "
    "units are worth: {units}. Others go by the rate on the {entry}'s date."
)
RATES = "Each is the worth of one of a unit, from the day that it starts until that unit's next rate does."
CORRECTIONS = (
    "Each puts one row of the {entry_s} right, as if it had been recorded so. After {reverse}, the row was "
    "never there. {Amend} gives its true quantity, in its own unit. {Move} gives the {case} that it belongs "
    "to. {Undo} cancels another correction, of any kind. Where two of a kind stand on one row, the later "
    "counts."
)
CLOSE = (
    "Close {a_batch} that is open, for good. Its {case_s} are then locked, and take no {remedy} or other "
    "change. If the {budget}'s balance is "
    "below the {batch}'s reserve, it is topped up to that level; the rest of the reserve lapses. Any {batch} "
    "that it covers is closed with it, and all of that one's reserve lapses."
)
CHANNEL = (
    "One {remedy} carries at most {at_once}, so more takes several. {remaining} is all that it can still "
    "carry. If it is overnight, what it accepts is queued, and is sure to go out tonight."
)
