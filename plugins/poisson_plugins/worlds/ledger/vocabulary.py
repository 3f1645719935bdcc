"""The ledger's words. No word is in two lists, so none gives a tool away. Changing any moves task ids."""
# ruff: noqa: SIM905

#: The first eight are the standard ledger's.
STAGES = (
    "review sample measure monitor compare bundle route label "
    "audit weigh sort stamp seal grade index tally scan trace rank merge split trim polish inspect "
    "certify endorse balance match pack wrap load dispatch track count test clean dry cool "
    "press fold bind mark price tag store stack lift shift align adjust assess attest "
    "survey screen filter refine score sign post archive insure release escort deliver"
).split()
CLOSING_STAGE = "close"

TOPICS = (
    "freight harbor timber copper cotton grain marble dairy textile cargo orchard quarry vineyard fishery "
    "glass paper steel rubber leather ceramic coffee cocoa spice wool silk salt sugar rice barley olive "
    "granite slate gravel cement brick cable engine turbine battery solar wind river canal bridge tunnel "
    "railway airport ferry depot market museum theatre clinic campus garden forest meadow island valley "
    "summit desert coast prairie delta lagoon glacier volcano canyon bakery brewery foundry mill tannery "
    "pottery jewelry furniture carpet lantern mirror candle honey pepper lemon walnut maple cedar bamboo "
    "nickel zinc cobalt quartz flint coral pearl velvet"
).split()

#: What the filler tools read.
DOCUMENTS = (
    "invoice memo rota ticket permit notice contract quote report minutes agenda budget forecast manifest "
    "schedule bulletin letter diary manual guide chart map roster license warranty lease deed "
    "voucher coupon statement summary brief outline draft proposal tender bid estimate timesheet payslip "
    "booking itinerary menu recipe catalog brochure poster flyer banner badge pass visa certificate diploma "
    "transcript syllabus lesson quiz essay article column headline caption photo sketch diagram blueprint "
    "template checklist glossary appendix preface chapter script playlist podcast calendar reminder alert"
).split()
READ_VERBS = ("get", "read", "view", "show")

PEOPLE = (
    "Ada Bao Chen Dara Emil Farah Gus Hana Ivan Jun Kofi Lena Mika Noor Omar Pia Quinn Rosa Sami Tara Uma "
    "Vik Wen Xena Yara Zane"
).split()
DEEDS = ("filed", "written", "copied", "approved", "revised", "printed", "shared", "received")
MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "October", "November")

#: The further arguments that the stage tools can be made to take.
SPARE_ARGUMENTS = (
    "region desk batch clerk account project team vendor site lane zone dock unit branch cycle queue "
    "sponsor carrier floor bay shelf bin lot term owner agent buyer seller office sector district county"
).split()

SYSTEM_PROMPTS = (
    "You work on ledgers with the tools given. Do what is asked and nothing more, then reply briefly.",
    "You are a ledger clerk. Use the tools to do just what is asked, then stop and reply briefly.",
    "Use the tools to carry out the request exactly. Change nothing else. When it is done, say so briefly.",
    "You keep ledgers through tools. Make only the changes that are asked for, then give a short reply.",
)
LEDGER_LINES = (
    "Work in {ledger}.",
    "This job is in {ledger}.",
    "Use {ledger}.",
    "This concerns {ledger}.",
    "Please act in {ledger}.",
    "The book to use is {ledger}.",
)
RECORD_LINES = (
    "The record is {record}.",
    "The record to move is {record}.",
    "Your record is {record}.",
    "The job is for record {record}.",
    "It is about record {record}.",
)
GOAL_LINES = (
    "Take it through each stage in order, up to and including the {stage} stage, and no further.",
    "Do its stages in order from the first, and stop once the {stage} stage is done.",
    "Bring it, one stage at a time, through the {stage} stage. Go no further.",
    "Advance it stage by stage until the {stage} stage is complete, then stop.",
    "Run its stages in order; the {stage} stage is the last one to run.",
    "Move it up the stages in order, finishing with the {stage} stage. Do no later one.",
)
KEY_LINES = (
    "The entry code is {code}.",
    "Your entry code is {code}.",
    "Use the entry code {code}.",
    "Start with the entry code {code}.",
    "The first stage opens with the entry code {code}.",
)
NEIGHBOUR_LINES = (
    "Leave record {record} as it is.",
    "Do not touch record {record}.",
    "Record {record} must stay where it is.",
    "Record {record} is not part of this job.",
)
