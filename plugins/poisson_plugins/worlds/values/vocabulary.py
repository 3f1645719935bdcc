"""The words and templates of plausible values. Changing any moves the ids of tasks on own tools.

In a template, `{first}` is a word of that list, `{3}` three digits, `{x8}` eight hex digits (16 at most),
and `{10-28}` a number in that range. `{secret}` is twelve digits in a value that must not be guessable,
and else nothing; `{serial}` is twelve or six. `{prefix}` comes from the name, as "order_" from `order_id`.
Addresses are in the ranges that are kept for documentation.
"""
# ruff: noqa: SIM905

WORDS = {
    "first": "ada bao chen dara emil farah hana ivan kofi lena mika noor omar rosa sami tara".split(),
    "last": "okafor silva tanaka novak haddad larsen moreau patel kowalski reyes fischer osei".split(),
    "topic": "billing onboarding checkout search payroll shipping support analytics inventory travel".split(),
    "thing": "review report rollout cleanup migration pilot audit backlog summary launch draft plan".split(),
    "when": "Monday Tuesday Wednesday Thursday Friday March April June October".split(),
    "street": "Maple Harbor Cedar Mill Station Orchard Lake Hill".split(),
    "city": "Denver Austin Boston Seattle Portland Chicago Atlanta Phoenix".split(),
    "state": "CO TX MA WA OR IL GA AZ".split(),
    "country": "US CA GB DE FR JP AU BR".split(),
    "currency": "USD EUR GBP JPY CAD".split(),
    "language": "en fr de es ja pt".split(),
    "zone": "Europe/Paris America/Chicago Asia/Tokyo Australia/Sydney Europe/London".split(),
    "region": "us-east-1 us-west-2 eu-west-1 ap-south-1".split(),
    "airport": "SFO JFK LAX ORD SEA BOS".split(),
    "destination": "DEN ATL MIA DFW PHX IAH".split(),
    "ticker": "AAPL MSFT NVDA AMZN GOOG TSLA".split(),
    "color": "blue green orange purple teal red".split(),
    "status": "active open ready approved".split(),
    "sort": "standard basic premium custom".split(),
    "method": "GET POST".split(),
    "emoji": "🚀 📦 🌱 🎉 📌".split(),
    "pet": "bella milo luna rocky daisy teddy coco rusty".split(),
    "variant": "8 9 a b".split(),
}

SLUG = "{topic}-{thing}{-secret}"
#: The names whose values a slug suits.
SLUGS = r"name|slug|label|tag|alias|key|namespace|repo(sitory)?|project|prefix|value|channel|queue|bucket"
UUID = "{x8}-{x4}-4{x3}-{variant}{x3}-{x12}"
_EMAIL = "{first}.{last}{secret}@example.com"
_URL = "https://example.com/{topic}/{thing}{-secret}"
_HOST = "{topic}{-secret}.example.com"
_PHONE = "+1{201-989}55501{10-99}"
DATE = "2030-0{1-6}-{10-28}"
LATER_DATE = "2030-{10-12}-{10-28}"
_TIME = "{10-18}:{1-5}0"
_USER = "{first}-{last}{-secret}"
_TITLE = "{Topic} {thing} for {when}{ secret}"
_IP = "203.0.113.{2-250}"

#: By `format`. A date whose name says that it ends something falls later.
FORMATS = {
    "date": DATE,
    "date-time": f"{DATE}T{_TIME}:00Z",
    "time": f"{_TIME}:00Z",
    "duration": "PT{2-45}M",
    "email": _EMAIL,
    "idn-email": _EMAIL,
    "hostname": _HOST,
    "idn-hostname": _HOST,
    "ipv4": _IP,
    "ipv6": "2001:db8::{x4}",
    "cidr": "10.{1-250}.0.0/16",
    "ipv4network": "10.{1-250}.0.0/16",
    "ipvanynetwork": "10.{1-250}.0.0/16",
    "ipvanyaddress": _IP,
    "uri": _URL,
    "url": _URL,
    "iri": _URL,
    "uri-template": _URL,
    "uri-reference": "/{topic}/{thing}{-secret}",
    "json-pointer": "/{topic}/{thing}",
    "regex": "^{topic}.*",
    "uuid": UUID,
    "uuid4": UUID,
    "byte": "{x16}",
    "base64": "{x16}",
    "base64url": "{x16}",
    "binary": "{topic}-{thing}{-secret}.txt",
    "password": "{Street}-{thing}-{4}{secret}",
    "phone-number": _PHONE,
    "http-method": "{method}",
    "iso-country-code": "{country}",
    "currency": "{currency}",
    "emoji": "{emoji}",
    "snowflake": "1{17}",
    "int32": "{2-500}",
    "int64": "{2-500}",
    "decimal": "{5-500}.{10-99}",
}
ENDING = r"\b(end|until|to|before|expir\w*|due|return|deadline|out|lte?|max|latest|finish\w*)\b"

#: By how a name's gist ends. The first that matches is used.
TEXTS = {
    r"uuid|guid": UUID,
    r"sha|hash|checksum|digest|commit id": "{x16}{x16}{x8}",
    r"(e ?)?mail( address)?|cc|bcc": _EMAIL,
    r"phone( number)?|mobile|tel|fax|caller id": _PHONE,
    r"(photo|image|avatar|icon|logo|picture) ur[li]": "https://example.com/images/{4}{secret}.jpg",
    r"url|uri|link|website|homepage|endpoint|callback|webhook|href": _URL,
    r"host ?(name)?|domain( name)?|fqdn": _HOST,
    r"ip( address)?|ipv4": _IP,
    r"cidr|ip range|subnet": FORMATS["cidr"],
    r"subdomain": "{topic}",
    r"area code": "{201-989}",
    r"flight number": "UA{3}{secret}",
    r"card number": "4111{12}",
    r"zip( code)?|postal code|post ?code": "{5}",
    r"country( code)?": "{country}",
    r"currency( code)?": "{currency}",
    r"language( code)?|locale|lang": "{language}",
    r"time ?zone|tz": "{zone}",
    r"dob|birth( ?(date|day))?": "19{60-99}-0{1-9}-{10-28}",
    r"date|day|deadline|date (from|to|after|before|[gl]te?)": DATE,
    r"at|date ?time|timestamp|since|until|(start|end) time|expiration|expiry": FORMATS["date-time"],
    r"time": _TIME,
    r"ts": "19{8}.{6}",
    r"password|passphrase": FORMATS["password"],
    r"token|secret|api key|access key|signature|nonce|cursor": "{x10}{x10}",
    r"[psug]?id|number|code|reference|identifier": "{prefix}{serial}",
    r"(first|given) name": "{First}",
    r"(last|family) name|surname": "{Last}",
    r"(full|customer|contact|person|holder|author|passenger|caller|patient|guest) name": "{First} {Last}",
    r"(pet|dog|cat|animal) name": "{Pet}{ secret}",
    r"(project|section|role|task|template|broadcast|audience|segment|team|group|guild|board|list|goal|campaign"
    r"|topic|portfolio|rule|event|schedule|service|policy|dashboard|report) name": "{Topic} {thing}{ secret}",
    r"user( ?name)?|login|owner|assignee|reviewer|author|handle|member|agent|nick(name)?": _USER,
    r"org|organi[sz]ation|company": "{last}-labs{-secret}",
    r"dir(ectory)?( name| path)?|folder|cwd|(?<!file )path": "/srv/{topic}/{thing}{-secret}",
    r"file ?name": FORMATS["binary"],
    r"file( path)?": "/srv/{topic}/{thing}{-secret}.txt",
    r"branch( name)?|ref|head|base": "feature/{topic}-{thing}{-secret}",
    r"address ?2|line ?2": "Suite {3}",
    r"address ?1?|street|line ?1": "{10-980} {Street} Street",
    r"city|location|place": "{city}",
    r"province": "{state}",
    r"region|zone": "{region}",
    r"origin|(travel|departure) from": "{airport}",
    r"airport|travel to": "{destination}",
    r"symbol|ticker|stock": "{ticker}",
    r"emoji": "{emoji}",
    r"colou?r": "{color}",
    r"version": "{1-4}.{0-12}.{0-9}",
    r"(mime|content|media) ?type": "text/plain",
    r"status": "{status}",
    r"type|kind|category|class|tier|plan|mode|level": "{sort}",
    r"amount|price|cost|total|balance": FORMATS["decimal"],
    r"limit|count|size|page|offset|quantity|duration|timeout": "{2-50}",
    r"command|cmd|script": "ls /srv/{topic}",
    r"expression|formula": "{12-90} * {2-9} + {10-99}",
    r"query|q|search|keyword|term|pattern|filter": "{topic} {thing}",
    r"title|subject|summary|heading|headline|topic|(display|friendly) name": _TITLE,
    r"description|message|body|text|content|comment|note|reason|detail|prompt|instruction|input|thought|"
    r"purpose|feedback|question|answer|fact|rationale|"
    r"str|markdown": "The {topic} {thing} has moved to {when}{ secret}",
}

#: The usual range of a number, by how its name's gist ends.
NUMBERS = {
    r"year": (2026, 2032),
    r"month|hour": (1, 12),
    r"port": (3000, 9000),
    r"latitude|lat": (-60, 60),
    r"longitude|lng|lon": (-170, 170),
    r"at|timestamp|date|(start|end) time|created|updated|ts": (1_893_456_000, 1_924_991_999),
    r"limit|per page|page size|max result|batch size": (5, 50),
    r"page( number)?|quantity|qty|count|priority|level|depth|retry|version|index|position": (2, 5),
    r"(nonfree|paid|extra) (bag|baggage)": (1, 2),
    r"bag|baggage|seat|guest|passenger|adult|night|room": (2, 4),
    r"number": (12, 980),
    r"amount|price|cost|total|balance|budget|value": (20, 900),
    r"second|timeout|ttl|ms|duration": (30, 600),
}
#: The numbers that are ids.
NUMBERED = r"[psug]?id"
#: The numbers that have a fraction, where the type allows one.
FRACTIONAL = r"amount|price|cost|total|balance|rate|ratio|weight|score|latitude|lat|longitude|lng|lon"
