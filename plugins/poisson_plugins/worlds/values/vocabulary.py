"""The templates of plausible values. Changing any moves the ids of tasks on own tools and of cases.

In a template, `{first}` is drawn from that list of `words`, `{3}` is three digits, `{x8}` eight hex digits
(16 at most), `{10-28}` a number in that range, and `{%Y-%m}` a date that suits the name. `{secret}` is twelve
digits in a value that must not be guessable, and else nothing; `{serial}` is twelve or six. `{prefix}` comes
from the name, as "order_" from `order_id`. Addresses are in the ranges that are kept for documentation.
"""

#: For text of which nothing is known.
FILLER = "{topic}-{thing}{-secret}"
UUID = "{x8}-{x4}-4{x3}-{variant}{x3}-{x12}"
CRON = "0 {1-9} * * *"
_SLUG = "{topic}-{part}{-secret}"
_EMAIL = "{first}.{last}{secret}@example.com"
_URL = "https://example.com/{topic}/{thing}{-secret}"
_HOST = "{topic}{-secret}.example.com"
_PHONE = "+1{area}55501{10-99}"
_USER = "{first}-{last}{-secret}"
_TITLE = "{Topic} {thing}{ secret}"
_IP = "203.0.113.{2-250}"
_FILE = "{topic}-{thing}{-secret}"

#: By `format`.
FORMATS = {
    "date": "{%Y-%m-%d}",
    "date-time": "{%Y-%m-%dT%H:%M:00Z}",
    "time": "{%H:%M:00Z}",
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
    "binary": f"{_FILE}.txt",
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

_BODY = "body|text|content|message"
_PARTY = "from|to|sender|recipient|reply to"
#: By a word that the tool is about, and how the name's gist ends. These come before all else.
SUITED = (
    ("mail|email|broadcast|campaign|newsletter|template", _PARTY, _EMAIL),
    ("call|sms?|mms?|fax|participant", _PARTY, _PHONE),
    ("mail|email|broadcast|campaign|newsletter|template", "subject", "{subject}{ secret}"),
    ("commit|push|file|merge", "message|commit title", "{change}{ secret}"),
    ("incident|status page|postmortem", "message", "{progress}{ secret}"),
    ("comment|review|reply|story|note", _BODY, "{comment}{ secret}"),
    ("pull request|merge request", "title|body|description", "{change}{ secret}"),
    ("issue|ticket|bug|incident", "(?<!job )title|summary|subject", "{fault}{ secret}"),
    ("issue|ticket|bug", "body|description|detail", "{symptom}{ secret}"),
    ("transfer|escalate|handoff", "summary", "{handover}{ secret}"),
    ("sms?|mail|email|broadcast|notification|speech", f"{_BODY}|input", "{notice}{ secret}"),
    ("image|video", "prompt", "{scene}{ secret}"),
    ("file|gist", "content|text", "{line}{ secret}"),
    ("pull|repo|repository|review|commit", "^(file )?path", "src/{topic}/{module}{secret}.py"),
    ("file|mv|cp", "^(source|destination)", f"{_FILE}.txt"),
    ("file", "^path", "/srv/{topic}/{thing}{-secret}.txt"),
    ("voice|channel", "^(status|topic|purpose)", "Planning the {topic} {thing}{ secret}"),
    ("cron", "schedule", CRON),
    ("reaction", "name", "{shortcode}"),
    ("emoji", "name|alia for", "{color}_{pet}{secret}"),
)
#: A file's ending, by a word of its name or of its tool.
FILE_ENDINGS = {
    "audio|transcription|translation|voice|speech|recording|sound": "mp3",
    "video": "mp4",
    "image|photo|avatar|icon|logo|picture|mask|sticker": "png",
    "import|user": "csv",
    "attachment|document": "pdf",
}
#: The keys of a map, by how its name's gist ends. Each value is drawn for its key.
MAP_KEYS = {
    r"env|environment|variable": ("APP_ENVIRONMENT", "DEFAULT_REGION", "SUPPORT_EMAIL"),
    r"header": ("X-Department", "X-Environment"),
}
USUAL_KEYS = ("department", "environment", "owner", "region")
#: The maps whose keys are the caller's to choose.
OPEN_MAPS = r"meta ?data|label|annotation|tag|env|variable|header|extra|custom detail|attribute"

#: Optional members that a server sets, or that only a program would, and so are left out of an object.
PLUMBING = (
    r"created( at)?|updated( at)?|timestamp|generation|version|uid|self( link)?|html url|etag|offset"
    r"|confidence|rationale|is suggestion"
)

#: Examples of these are passed over: ours have more variety, and no slips of an author's.
WELL_KNOWN = (
    r"e ?mail( address)?|phone( number)?|(first|last|full|friendly) name|dob|birth|title|street|address ?1"
    r"|(customer|contact|passenger|patient|guest) name|description|note|comment|password|prompt|instruction"
    r"|(old|new) string"
)
#: An example that only stands in for a value.
PLACEHOLDER = (
    r"(?i)(.*\W)?(string|foo|bar|baz|lorem|xxx+|hello|your|a test)(\W.*)?|your_.*"
    r"|.*\.\.\.|option ?\d|([a-z]+)1, ?[a-z]+2|.*abc_?123.*|123\.?(45?6?)?"
    r"|(example|sample|some|my|new|updated|test|the)( .*)?|.*[ _](name|value)|password|username"
)

#: By how a name's gist ends. The first that matches is used.
TEXTS = {
    r"uuid|guid": UUID,
    r"sha|hash|checksum|digest|commit id": "{x16}{x16}{x8}",
    r"(e ?)?mail( address| to)?|cc|bcc|recipient|reply to": _EMAIL,
    r"phone( number)?|mobile|tel|fax|caller id": _PHONE,
    r"(photo|image|avatar|icon|logo|picture) ur[li]": "https://example.com/images/{4}{secret}.jpg",
    r"(audio|hold|wait|announce|music) ur[li]": "https://example.com/audio/{topic}{-secret}.mp3",
    r"(callback|webhook|endpoint|notification)( ur[li])?": "https://hooks.example.com/{topic}{-secret}",
    r"redirect ur[li]": "https://{topic}{-secret}.example.com/oauth/callback",
    r"sip( ur[li]| address)?": "sip:{first}{secret}@sip.example.com",
    r"url|uri|link|website|homepage|href": _URL,
    r"host ?(name)?|domain( name)?|fqdn": _HOST,
    r"ip( address)?|ipv4": _IP,
    r"cidr|ip range|subnet": FORMATS["cidr"],
    r"subdomain|return path|department|prefix|suffix": "{topic}{secret}",
    r"area code": "{area}",
    r"flight number": "UA{3}{secret}",
    r"card number": "4111{12}",
    r"zip( code)?|postal code|post ?code": "{5}",
    r"country( code)?": "{country}",
    r"currency( code)?": "{currency}",
    r"language( code)?|locale|lang": "{language}",
    r"time ?zone|tz": "{zone}",
    r"dob|birth( ?(date|day))?": FORMATS["date"],
    r"date|day|deadline|date (from|to|after|before|[gl]te?)|(due|start|end) on": FORMATS["date"],
    r"at|date ?time|timestamp|since|until|(start|end) time|expiration|expiry": FORMATS["date-time"],
    r"expires? in|lifespan|lifetime": "{1-12}h",
    r"created|updated|modified": FORMATS["date-time"],
    r"locked|enabled|archived|closed|pinned|visible|active": "true",
    r"time": "{%H:%M}",
    r"ts": "17995{5}.{6}",
    r"cron( expression| schedule)?": CRON,
    r"idempotency key": UUID,
    r"password|passphrase": FORMATS["password"],
    r"token|secret|api key|access key|signature|nonce|cursor": "{x10}{x10}",
    r"[psug]?id|number|code|reference|identifier": "{prefix}{serial}",
    r"(first|given) name": "{First}",
    r"(last|family) name|surname": "{Last}",
    r"(full|customer|contact|person|\w*holder|author|passenger|caller( display)?|patient|guest|real) name": (
        "{First} {Last}"
    ),
    r"(pet|dog|cat|animal) name": "{Pet}{ secret}",
    r"(company|business|organi[sz]ation|account|billing) name": "{Last} Labs{ secret}",
    r"emoji name|reaction": "{shortcode}",
    r"(project|section|role|task|template|broadcast|audience|segment|team|group|guild|board|list|goal|campaign"
    r"|topic|portfolio|rule|event|schedule|service|policy|dashboard|report|workspace) name": _TITLE,
    r"user( ?name)?( to \w+)?|login|owner|assignee|reviewer|author|handle|member": _USER,
    r"nick(name)?|(global|screen|preferred) name": "{First}{secret}",
    r"job title": "{job}",
    r"org|organi[sz]ation|company": "{last}-labs{-secret}",
    r"(dir(ectory)?|folder) name|folder": "{topic}{-secret}",
    r"dir(ectory)?( path)?|cwd|(?<!file )path": "/srv/{topic}/{part}{-secret}",
    r"file( ?name)?": FORMATS["binary"],
    r"file path": "/srv/{topic}/{thing}{-secret}.txt",
    r"base( branch)?|(default|target|from) branch": "{trunk}{-secret}",
    r"branch( name)?|ref|head": "feature/{topic}-{thing}{-secret}",
    r"address ?2|line ?2": "Suite {3}",
    r"address ?1?|street|line ?1": "{10-980} {Street} Street",
    r"city|location|place": "{city}",
    r"province": "{state}",
    r"region|zone": "{region}",
    r"origin|(travel|departure) from": "{airport}",
    r"airport|travel to": "{destination}",
    r"symbol|ticker|stock": "{ticker}",
    r"emoji": "{emoji}",
    r"hex( colou?r)?|colou?r (hex|code)": "#{rgb}",
    r"colou?r": "{color}",
    r"model": "{model}",
    r"environment|stage": "{stage}",
    r"version": "{1-4}.{0-12}.{0-9}",
    r"(mime|content|media) ?type": "text/plain",
    r"status": "{status}",
    r"type|kind|category|class|tier|plan|mode|level": "{sort}",
    r"amount|price|cost|total|balance": FORMATS["decimal"],
    r"limit|count|size|page|offset|quantity|duration|timeout|minute|second|hour": "{1-6}0",
    r"command|cmd|script": "ls /srv/{topic}",
    r"expression|formula": "{12-90} * {2-9} + {10-99}",
    r"query|q|search|keyword|term|pattern|filter": "{topic} {thing}",
    r"title|subject|summary|heading|headline|topic|(display|friendly) name": _TITLE,
    r"html( body| content)?": "<p>{notice}{ secret}</p>",
    r"html (text|note|description)": "<body>{comment}{ secret}</body>",
    r"description|purpose|detail|bio|about": "{description}{ secret}",
    r"error( message)?": "{fault}{ secret}",
    r"comment|note|feedback|answer|thought|fact": "{comment}{ secret}",
    r"reason|rationale|justification": "{reason}{ secret}",
    r"instruction|system( prompt| message)?": "{instruction}{ secret}",
    r"prompt|input|question": "{question}{ secret}",
    r"(old|new) (str|string|text)|markdown": "{line}{ secret}",
    rf"{_BODY}|str": "{message}{ secret}",
    r"tag|label": "{label}{-secret}",
    r"channel": "{topic}-team{-secret}",
    r"name|slug|alias|key|namespace|repo(sitory)?|project|queue|bucket": _SLUG,
    r"value": "{stage}{-secret}",
}

USUAL_NUMBERS = range(2, 21)
#: The numbers that are ids, those that are Unix times, and those that have a fraction if they can.
NUMBERED = r"[psug]?id"
TIMES = r"at|timestamp|date( start| end)?|(start|end) time|created|updated|ts|until|since|at (?!price)\w+"
FRACTIONAL = r"price|cost|rate|ratio|weight|score|latitude|lat|longitude|lng|lon"
#: The usual numbers, by how a name's gist ends.
NUMBERS = {
    r"year": range(2027, 2030),
    r"month|hour": range(1, 13),
    r"port": range(3000, 9001, 1000),
    r"latitude|lat": range(-60, 61),
    r"longitude|lng|lon": range(-170, 171),
    r"colou?r": range(0x3498DB, 0xE67E23, 0x2C7951),
    r"(budget|spend|credit) limit|budget": range(500, 5001, 250),
    r"limit|per page|page size|max result|batch size": range(5, 51, 5),
    r"page( number)?|quantity|qty|count|priority|level|depth|retry|version|index|position": range(2, 6),
    r"(nonfree|paid|extra) (bag|baggage)": range(1, 3),
    r"bag|baggage|seat|guest|passenger|adult|night|room": range(2, 5),
    r"gb( amount)?": range(1, 3),
    r"token|(request|token) per \w+( \w+)?|dimension": range(500, 2001, 250),
    r"bitrate": range(32_000, 96_001, 32_000),
    r"prefix length": range(24, 33, 4),
    r"number": range(12, 981),
    r"price": range(5, 61),
    r"amount|cost|total|balance|value": range(20, 901, 10),
    r"second|timeout|ttl|duration|max age|time limit": range(60, 601, 60),
    r"ms|millisecond": range(500, 5001, 500),
    r"minute": range(5, 61, 5),
    r"percent(age)?|pct": range(10, 91, 10),
}
