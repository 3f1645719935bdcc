"""What an entity's records are called: a pet like a pet, a domain like a domain, an issue like an issue.

A name has two parts, so that near misses can share one. No record starts with one of the last few second
parts, so a name with one of those is always new.
"""

import re
from typing import Literal, NamedTuple

from poisson_plugins.worlds.jobs.names import NAME_PARTS
from poisson_plugins.worlds.jobs.stream import Stream
from poisson_plugins.worlds.jobs.values import draw_name, full_name
from poisson_plugins.worlds.own.pools import FIXED
from poisson_plugins.worlds.own.slots import Slot
from poisson_plugins.worlds.values.scalars import usable_examples
from poisson_tasks.schemas import gist

PEOPLE = re.compile(
    r"\b(user|customer|member|person|contact|employee|patient|guest|passenger|student|author|admin|teammate"
    r"|visitor|lead|subscriber|candidate|collaborator|follower|attendee|driver|doctor|teacher|owner|vet"
    r"|learner)$"
)
_KEPT_FOR_NEW_NAMES = 3
_SLUG = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)+")


class Naming(NamedTuple):
    """The two lists that names are made from."""

    firsts: tuple[str, ...]
    seconds: tuple[str, ...]

    @property
    def parts(self) -> Literal["person"] | tuple[tuple[str, ...], tuple[str, ...]]:
        """Those of the records that there are at the start."""
        return "person" if self is _PERSONS else (self.firsts, self.seconds[:-_KEPT_FOR_NEW_NAMES])

    def new_names(self, count: int, salt: str) -> list[str]:
        """Names that none of those records has."""
        stream, parts = Stream(FIXED, f"names {salt}"), (self.firsts, self.seconds[-_KEPT_FOR_NEW_NAMES:])
        return [full_name(draw_name(parts, stream)) for _ in range(count)]


def _naming(firsts: str, seconds: str, joint: str = "") -> Naming:
    """From lists with commas. With a `joint`, names are in lower case and have no space."""
    if joint:
        firsts, seconds = firsts.lower(), joint + seconds.lower().replace(",", f",{joint}")
    return Naming(tuple(firsts.split(",")), tuple(seconds.split(",")))


_AREAS = "Billing,Onboarding,Checkout,Payroll,Shipping,Support,Analytics,Inventory,Security,Marketing,Mobile"
_FEATURES = "login page,CSV export,search box,checkout form,invoice PDF,date picker,signup flow,image upload"
_STAGES = "prod,staging,dev,test,internal,legacy,backup,demo,eu,us,canary,sandbox,preview"
_FIRST_NAMES, _LAST_NAMES = (",".join(filter(str.isalpha, names)) for names in NAME_PARTS["person"])

_WORK = _naming(
    _AREAS,
    "dashboard,survey,experiment,handover,overhaul,pipeline,refresh,roadmap,upgrade,trial,revamp,review,pilot",
)
_PERSONS = _naming(_FIRST_NAMES, "Ashworth,Villanueva,Sorokin")
_USERNAMES = _naming(_FIRST_NAMES, _LAST_NAMES, ".")
_MACHINES = _naming(_AREAS, _STAGES, "-")
_REMARKS = _naming(
    "The invoice,The demo,The release,The contract,Your order,The report,The workshop,The refund",
    "is running late,is ready,is on hold,looks good to me,needs another look,is due today,was approved,"
    "has been cancelled,is confirmed,goes out tomorrow,has moved to Friday,is with the finance team",
)
_DESCRIPTIONS = _naming(
    "Added,Requested,Arranged,Confirmed,Checked,Carried over,Rescheduled",
    "by phone,by email,at short notice,in person,last month,after the review,on request,for the audit,"
    "by the front desk,ahead of the holidays,at the weekly meeting",
)
#: What can be said of anything, before and after the word for it.
_GRADES = "Standard,Premium,Basic,General,Legacy,Special,Seasonal,Regional,Temporary,Custom"
_EDITIONS = ("(old)", "(copy)", "2", "3", "2025", "2026", "(north)", "(south)", "(new)", "2027", "(revised)")
_A_WORD_OR_TWO = re.compile(r"[A-Za-z]{3,}( [A-Za-z]+)?")
_FILES = _naming(
    _AREAS,
    "report.pdf,notes.txt,budget.xlsx,plan.docx,export.csv,slides.pdf,faq.md,policy.pdf,guide.pdf,"
    "summary.pdf,checklist.txt",
    "-",
)
_FAULTS = _naming(
    ",".join(feature[0].upper() + feature[1:] for feature in _FEATURES.split(",")),
    "times out,returns a 500,is slow on mobile,crashes in Safari,shows stale data,fails for new users,"
    "is blank,ignores the locale,freezes on retry,breaks in dark mode,logs users out",
)
#: By how the entity's noun ends. The first that matches is used.
_BY_NOUN = {
    "pet|dog|cat|animal": _naming(
        "Little,Big,Old,Captain,Lady,Sir,Baby,Miss,Mister,Duke,Sweet",
        "Biscuit,Pepper,Mochi,Ziggy,Olive,Waffles,Pickle,Nugget,Clover,Ginger,Bean,Luna,Milo,Teddy",
    ),
    "service account|(oauth|api) client|app(lication)?|service|integration|(web)?hook|addon": _naming(
        _AREAS, "portal,API,gateway,sync,notifier,worker,console,tracker,backend,bridge,hub,relay"
    ),
    "company|org|organization|vendor|supplier|payee|merchant|partner|client"
    "|tenant|enterprise|account|workspace": _naming(*(",".join(parts) for parts in NAME_PARTS["company"])),
    "audience|segment|team|(user)?group|guild|role": _naming(
        _AREAS, "insiders,partners,leads,volunteers,champions,newcomers,experts,testers,admins,crew,mentors"
    ),
    "domain|zone|host|site": _naming(
        "shop,mail,blog,news,help,docs,app,status,events,careers,billing",
        "example.com,example.org,example.net,eu.example.com,us.example.org,dev.example.net,uk.example.org,"
        "go.example.com,beta.example.org,my.example.net",
        ".",
    ),
    "channel": _naming(
        _AREAS, "alerts,team,help,updates,ideas,standup,releases,questions,leads,news,planning,feedback", "-"
    ),
    "file|attachment|upload": _FILES,
    "article|page|document|doc|note|news? item|guide|snippet": _naming(
        _AREAS, "FAQ,handbook,checklist,guidelines,overview,glossary,runbook,goals,how-to,basics,changelog"
    ),
    "folder|collection|category|knowledge base|store": _naming(
        _AREAS, "docs,archive,reports,guides,contracts,drafts,research,templates,resources,policies,notes"
    ),
    "field|attribute": _naming(
        "Customer,Deal,Contract,Release,Account,Risk,Budget,Vendor",
        "priority,owner,size,stage,region,score,source,deadline,tier,category,code",
    ),
    "region|datacenter": _naming("New York,Amsterdam,London,Toronto,Sydney,Singapore", "1,2,3,4,5,6,7,8,9"),
    "(issue|ticket|incident|request|task) type": _naming(
        _AREAS, "bug,request,question,complaint,task,change,outage,refund,review,enquiry,claim"
    ),
    "tag|label": _naming(
        _AREAS, "bug,request,question,urgent,feedback,blocked,idea,follow-up,review,escalated,waiting", "-"
    ),
    "playlist|album|track|song|book|movie|show|episode|video": _naming(
        "Summer,Midnight,Sunday,Golden,Rainy,Northern,Quiet,Electric",
        "Drive,Mornings,Lights,Roads,Tides,Echoes,Nights,Skies,Waves,Stories,Hours",
    ),
    "product|sku": _naming(
        "Canvas,Leather,Steel,Bamboo,Travel,Classic,Compact,Wool",
        "backpack,wallet,bottle,lamp,notebook,blanket,mug,chair,tote,stool,tray",
    ),
    "emoji|sticker|sound": _naming(
        "party,happy,sleepy,angry,dancing,tiny,cool,sad",
        "parrot,cat,otter,frog,robot,panda,duck,ghost,llama,penguin,fox",
        "_",
    ),
    "variable|secret|property|column": _naming(
        _AREAS, "region,timeout,url,owner,limit,tier,bucket,version,contact,mode,quota", "_"
    ),
    "command|dag|job|function|trigger|asset|script": _naming(
        _AREAS, "sync,export,report,cleanup,import,digest,backup,stats,check,refresh,summary", "-"
    ),
    "repo(sitory)?|bucket|cluster|database|db|droplet|server|instance|volume|pool|namespace|snapshot|image"
    "|registry|vpc|firewall|balancer|gateway|replica|certificate|sink|runner|container": _MACHINES,
    "key|token|credential( list)?|control list|mapping": _naming(
        _AREAS, "production,staging,development,CI,backend,read-only,legacy,partner,testing,sandbox,reporting"
    ),
    "issue|ticket|bug|incident|alert|conversation|case": _FAULTS,
    "pull request|merge request|task|subtask|todo|deploy|commit": _naming(
        "Fix,Speed up,Simplify,Document,Redesign,Translate,Add tests for,Clean up",
        "the " + f"{_FEATURES},settings page,order history,help menu".replace(",", ",the "),
    ),
    "event": _naming(
        "Spring,Summer,Autumn,Winter,Evening,Weekend,Annual,Community,Newcomers'",
        "workshop,talk,meetup,social,open day,showcase,Q&A,tour,training,briefing,party",
    ),
    "appointment": _naming(
        "Morning,Afternoon,Evening,First,Follow-up,Annual,Urgent,Routine",
        "consultation,check-up,review,visit,assessment,session,call,slot,briefing,interview,walk-in",
    ),
    "meeting|conference|thread": _naming(
        _AREAS, "kickoff,retro,standup,workshop,demo,planning,training,Q&A,meetup,briefing,office hours"
    ),
    "email|broadcast|campaign|(?<!task )(?<!project )template|post|topic|newsletter": _naming(
        "Spring,Summer,Autumn,Winter,Weekly,Monthly,Holiday,Partner,Customer",
        "newsletter,sale,digest,product update,survey,invitation,reminder,offer,roundup,preview,highlights",
    ),
    "schedule|rotation|policy|queue|shift": _naming(
        _AREAS, "primary,secondary,weekend,overnight,daytime,holiday,EMEA,APAC,backup,priority,overflow"
    ),
    "rule|ruleset|check|automation|workflow|action|orchestration|monitor": _naming(
        _AREAS, "alerts,reminders,follow-up,triage,escalation,routing,cleanup,approval,digest,intake,review"
    ),
    "agent|assistant|bot": _naming(
        _AREAS, "helper,assistant,advisor,copilot,guide,analyst,coach,concierge,expert,tutor,planner"
    ),
    "address|location|number( \\w+)?|caller id": _naming(
        "Denver,Austin,Boston,Seattle,Portland,Chicago,Atlanta,Phoenix",
        "office,warehouse,store,showroom,depot,clinic,studio,workshop,branch,headquarters,outlet",
    ),
    "project|portfolio|goal|initiative|milestone|release|board|section|list|block|item|report|dashboard"
    "|plan|epic|sprint|view|data source": _WORK,
    "(?<!invoice )(?<!order )(?<!expense )line|device|phone": _naming(
        "Ada's,Omar's,Lena's,Kofi's,Rosa's,Mum's,Dad's,Ivan's",
        "iPhone,Pixel,tablet,watch,Galaxy,hotspot,laptop,work phone,spare phone,new phone",
    ),
}


def _after_its_kind(noun: str, slots: list[Slot]) -> Naming:
    """For an entity of which nothing is known: names around the author's example, or else around its noun."""
    forms = (slot.form for slot in slots if slot.form)
    examples = (example for form in forms for example in usable_examples(form, "name"))
    thing = next(filter(_A_WORD_OR_TWO.fullmatch, examples), noun)
    return _naming(_GRADES, ",".join(f"{thing} {edition}" for edition in _EDITIONS))


def naming_of(noun: str, field: str, slots: list[Slot]) -> Naming:
    """How the records of an entity are named in `field`, which writes fill from `slots`."""
    label = gist(field)
    if label.endswith(("text", "content", "body", "message")):
        return _REMARKS
    if label.endswith("description"):
        return _DESCRIPTIONS
    if label.endswith(("filename", "file name")):
        return _FILES
    if label.endswith(("name", "nick")) and PEOPLE.search(noun):
        fitting = [_USERNAMES] if label.endswith("username") else [_PERSONS, _USERNAMES]
    else:
        # Where a conversation has a name, and no subject, it is a channel.
        noun = "channel" if noun.endswith("conversation") and label == "name" else noun
        fitting = [each for nouns, each in _BY_NOUN.items() if re.search(rf"\b({nouns})$", noun)]
        fitting += [_after_its_kind(noun, slots), _WORK]
    if label.endswith(("summary", "friendly name", "display name")):
        fitting = [each for each in fitting if each.seconds[0][0].isalpha()]
    forms = [slot.form for slot in slots if slot.form]
    wants_a_slug = any(_SLUG.fullmatch(str(example)) for form in forms for example in form.examples[:1])
    for naming in fitting:
        (name,) = naming.new_names(1, "")
        is_a_slug = " " not in name and naming is not _FILES
        if all(form.admits(name) for form in forms) and (is_a_slug or not wants_a_slug):
            return naming
    return _MACHINES
