"""The sentences around a job. {} is a phrase that begins with a verb, unless a comment says otherwise."""

#: {} is the business.
SYSTEM_PROMPTS = (
    "You are the office assistant at {}. Staff send you requests, and you carry them out with the tools. "
    "Do what is asked and nothing more, then reply briefly.",
    "You work the back-office system of {}. Use the tools to look things up and to make the changes that "
    "colleagues ask for. Change nothing else.",
    "You help the staff of {} with their records. Carry out each request with the tools, touch nothing that "
    "it does not cover, and say briefly what you did.",
    "You are an assistant with access to the records of {}. Make exactly the changes that you are asked for, "
    "and then give a short reply.",
)

#: {} is the date.
TODAY = ("Today is {}.", "(Sent on {})", "Date: {}", "For reference, today is {}.", "[{}]")

GREETINGS = (
    "",
    "",
    "",
    "Hi, ",
    "Hello! ",
    "Hi there. ",
    "Morning! ",
    "Good afternoon. ",
    "Hey, ",
    "Hello, ",
)

ASKS = (
    "please {}.",
    "could you {}?",
    "can you {}?",
    "can you {}, please?",
    "I need you to {}.",
    "would you {}, please?",
    "{}.",
    "{}, please.",
    "when you get a moment, {}.",
    "we need to {}. Can you do that?",
    "I'd like you to {}.",
)

THANKS = (
    "",
    "",
    "",
    " Thanks!",
    " Thank you.",
    " Thanks.",
    " Cheers.",
    " Much appreciated.",
    " Many thanks.",
)

#: {} is a record's description. The request then goes on with "that invoice".
LEADS = ("this is about {}.", "it's about {}.", "I'm writing about {}.", "this concerns {}.")
#: Likewise, after a sentence that has led to another record.
SECOND_LEADS = ("this is about {}.", "it's about {}.", "I'm writing about {}.")
#: Likewise, where the record only leads to the one that the job is on.
DETOURS = ("you know {}?", "remember {}?", "I'm following up on {}.", "I've just been looking at {}.")
FORGOTTEN_NAMES = (
    "I can't remember the name of {}.",
    "I'm blanking on the name of {}.",
    "the name of {} escapes me.",
)

#: Open a second change, and a later write of a chain.
ALSO = ("Also {}.", "While you're there, {}.", "And {}.", "At the same time, {}.")
THEN = ("Then {}.", "After that, {}.", "Next, {}.", "Once that's in, {}.")
SEVERAL = ("a few things, in this order:", "please do these in order:", "here's what I need:")
WAITING = (", which waits for the previous one", ", and make it wait for the previous to-do")

#: What the user says to a question before any write. None adds a fact or waives a rule.
YESES = (
    "Yes, please go ahead with what I asked.",
    "Yes, just as I asked, please.",
    "Yes, go ahead with my request as it stands.",
)
